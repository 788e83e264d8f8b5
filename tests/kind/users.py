"""Users with credentials of their own, for programs that cannot impersonate."""

import json
import secrets
from base64 import b64encode

from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from tests.waiting import eventually


def kubeconfig(kubectl, folder, user, group):
    """With a certificate that the cluster has signed. The user may edit what is in the namespace, and nothing else."""
    key = rsa.generate_private_key(public_exponent=65537, key_size=2048)
    subject = x509.Name.from_rfc4514_string(f"CN={user},O={group}")
    request = x509.CertificateSigningRequestBuilder().subject_name(subject).sign(key, hashes.SHA256())
    name = f"{user}-{secrets.token_hex(3)}"
    kubectl.create(
        {
            "apiVersion": "certificates.k8s.io/v1",
            "kind": "CertificateSigningRequest",
            "metadata": {"name": name},
            "spec": {
                "request": b64encode(request.public_bytes(Encoding.PEM)).decode(),
                "signerName": "kubernetes.io/kube-apiserver-client",
                "usages": ["client auth"],
            },
        }
    )
    kubectl("certificate", "approve", name)
    kubectl("create", "rolebinding", name, "--clusterrole=edit", f"--user={user}")
    private = key.private_bytes(Encoding.PEM, PrivateFormat.TraditionalOpenSSL, NoEncryption())

    settings = json.loads(kubectl("config", "view", "--minify", "--raw", "--output=json"))
    settings["users"][0]["user"] = {
        "client-certificate-data": eventually(lambda: kubectl.get("csr", name)["status"]["certificate"]),
        "client-key-data": b64encode(private).decode(),
    }
    path = folder / f"{user}.kubeconfig"
    path.write_text(json.dumps(settings))
    return path
