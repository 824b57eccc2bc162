"""Proofs of a position's result, with certificates that can be verified without a search."""

from crownhead.proof.bounds import Bounds
from crownhead.proof.certificate import Certificate
from crownhead.proof.prover import Proof, prove_position
from crownhead.proof.verify.verifier import InvalidCertificateError, verify_certificate

__all__ = [
    "Bounds",
    "Certificate",
    "InvalidCertificateError",
    "Proof",
    "prove_position",
    "verify_certificate",
]
