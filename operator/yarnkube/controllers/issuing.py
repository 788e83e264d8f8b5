"""Making the webhook's certificate. Each has an authority of its own, whose key signs once and is never stored."""

import ipaddress
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Self

from cryptography import x509
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat, load_pem_private_key
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

# An API server whose clock is behind ours must not find the certificate too young.
BACKDATED = timedelta(hours=1)
RENEWED_AFTER = 2 / 3

SIGNS_CERTIFICATES = x509.KeyUsage(
    digital_signature=False,
    content_commitment=False,
    key_encipherment=False,
    data_encipherment=False,
    key_agreement=False,
    key_cert_sign=True,
    crl_sign=False,
    encipher_only=False,
    decipher_only=False,
)


@dataclass(frozen=True)
class Credential:
    """Three PEM texts, and what the certificate says."""

    authority: bytes
    certificate: bytes
    key: bytes
    hosts: frozenset[str]
    issued: datetime
    expires: datetime

    @classmethod
    def read(cls, authority: bytes, certificate: bytes, key: bytes) -> Self:
        """Raises ValueError unless the three belong together."""
        try:
            leaf = x509.load_pem_x509_certificate(certificate)
            leaf.verify_directly_issued_by(x509.load_pem_x509_certificate(authority))
            names = leaf.extensions.get_extension_for_class(x509.SubjectAlternativeName).value
            if load_pem_private_key(key, password=None).public_key() != leaf.public_key():
                raise ValueError("the key is not the certificate's")
        except (InvalidSignature, TypeError, x509.ExtensionNotFound) as error:
            raise ValueError(repr(error)) from error
        hosts = frozenset(str(name.value) for name in names)
        return cls(authority, certificate, key, hosts, leaf.not_valid_before_utc + BACKDATED, leaf.not_valid_after_utc)

    @property
    def renewal(self) -> datetime:
        return self.issued + (self.expires - self.issued) * RENEWED_AFTER

    def covers(self, hosts: Iterable[str]) -> bool:
        return self.hosts >= {str(_subject_name(host).value) for host in hosts}


def issue(hosts: Iterable[str], lifetime: timedelta) -> Credential:
    now = datetime.now(UTC)
    authority_key, key = ec.generate_private_key(ec.SECP256R1()), ec.generate_private_key(ec.SECP256R1())
    # Two authorities share a bundle during a renewal, and a verifier tells them apart by name.
    issuer = _common_name(f"yarnkube webhook authority {now.isoformat()}")
    builder = (
        x509.CertificateBuilder()
        .issuer_name(issuer)
        .not_valid_before(now - BACKDATED)
        .not_valid_after(now + lifetime)
        .add_extension(x509.AuthorityKeyIdentifier.from_issuer_public_key(authority_key.public_key()), critical=False)
    )
    authority = (
        builder.subject_name(issuer)
        .public_key(authority_key.public_key())
        .add_extension(x509.BasicConstraints(ca=True, path_length=0), critical=True)
        .add_extension(SIGNS_CERTIFICATES, critical=True)
        .add_extension(x509.SubjectKeyIdentifier.from_public_key(authority_key.public_key()), critical=False)
    )
    leaf = (
        builder.subject_name(_common_name("yarnkube webhook"))
        .public_key(key.public_key())
        .add_extension(x509.SubjectAlternativeName(map(_subject_name, sorted(hosts))), critical=False)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
    )

    def signed(unsigned: x509.CertificateBuilder) -> bytes:
        numbered = unsigned.serial_number(x509.random_serial_number())
        return numbered.sign(authority_key, hashes.SHA256()).public_bytes(Encoding.PEM)

    private = key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
    return Credential.read(signed(authority), signed(leaf), private)


def _common_name(text: str) -> x509.Name:
    return x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, text)])


def _subject_name(host: str) -> x509.GeneralName:
    try:
        return x509.IPAddress(ipaddress.ip_address(host))
    except ValueError:
        return x509.DNSName(host)
