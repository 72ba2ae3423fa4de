"""Hashes. hashlib loads OpenSSL, which `status` can do without, so it is imported on first use."""


def hex_digest(data: bytes, algorithm: str = "sha256") -> str:
    import hashlib

    return hashlib.new(algorithm, data).hexdigest()
