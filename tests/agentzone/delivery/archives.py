"""Small OCI archives, laid out as `docker buildx build --output type=oci` writes them."""

import io
import json
import tarfile
from hashlib import sha256

MANIFEST = "application/vnd.oci.image.manifest.v1+json"


def write_archive(path, layers=(b"a layer",), architecture="arm64"):
    """Returns the image's digest."""
    files = {"oci-layout": b'{"imageLayoutVersion": "1.0.0"}'}

    def blob(media_type, content):
        digest = sha256(content).hexdigest()
        files[f"blobs/sha256/{digest}"] = content
        return {"mediaType": media_type, "digest": f"sha256:{digest}", "size": len(content)}

    config = json.dumps({"os": "linux", "architecture": architecture}).encode()
    manifest = {
        "schemaVersion": 2,
        "mediaType": MANIFEST,
        "config": blob("application/vnd.oci.image.config.v1+json", config),
        "layers": [blob("application/vnd.oci.image.layer.v1.tar", layer) for layer in layers],
    }
    # An odd indent, so that a manifest which was parsed and written again would have another digest.
    image = blob(MANIFEST, json.dumps(manifest, indent=3).encode())
    files["index.json"] = json.dumps({"schemaVersion": 2, "manifests": [image]}).encode()
    with tarfile.open(path, "w") as tar:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            tar.addfile(entry, io.BytesIO(content))
    return image["digest"]
