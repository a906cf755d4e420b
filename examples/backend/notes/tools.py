"""A tool that saves through the team's backend, so the agent needs no access to the database."""

import httpx

from service import toolkit


@toolkit.tool
def save_note(text: str) -> dict[str, object]:
    """Save a note for the user.

    Args:
        text: The note, in the user's words.
    """
    url = f"{toolkit.environment()['BACKEND_URL']}/notes"
    response = httpx.post(url, json={"text": text}, headers={"Authorization": f"Bearer {toolkit.user_token()}"})
    if not response.is_success:
        raise toolkit.ToolError("NOT_SAVED", f"The backend answered {response.status_code}.")
    return dict(response.json())
