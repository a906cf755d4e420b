from constructs_lib.protection import Protection
from constructs_lib.sign_in import SignIn
from tests.constructs_lib.scratch import new_stack, template_of


def build(domain_prefix):
    stack = new_stack()
    urls = ["https://agents.example.com/"]
    sign_in = SignIn(
        stack, "SignIn", name="shop", callback_urls=urls, domain_prefix=domain_prefix, protection=Protection()
    )
    return sign_in, template_of(stack)


def test_the_page_uses_the_code_flow_and_a_password_alone_signs_nobody_in_to_the_cli_client():
    _, template = build("shop")
    web, cli = template.properties("AWS::Cognito::UserPoolClient")

    assert (web["AllowedOAuthFlows"], web["CallbackURLs"]) == (["code"], ["https://agents.example.com/"])
    assert "GenerateSecret" not in web
    assert cli["ExplicitAuthFlows"] == ["ALLOW_ADMIN_USER_PASSWORD_AUTH", "ALLOW_REFRESH_TOKEN_AUTH"]
    assert not cli["AllowedOAuthFlowsUserPoolClient"]


def test_only_an_administrator_adds_users_and_any_name_will_do():
    pool = build("shop")[1].only("AWS::Cognito::UserPool")

    assert pool["AdminCreateUserConfig"] == {"AllowAdminCreateUserOnly": True}
    assert not pool.keys() & {"AliasAttributes", "UsernameAttributes"}


def test_without_a_prefix_there_is_no_hosted_page():
    sign_in, template = build(None)
    assert (sign_in.url, template.resources("AWS::Cognito::UserPoolDomain")) == (None, {})
