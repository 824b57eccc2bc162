"""The routes that prove a position and read its certificate, using `crownhead.proof`."""

import asyncio
import threading
import uuid
from typing import Annotated

from fastapi import APIRouter, HTTPException, Response, WebSocket
from pydantic import Field

from crownhead.endgame.probe.build_hints import find_helpful_size
from crownhead.endgame.results import WdlName
from crownhead.messages import create_message
from crownhead.proof import Certificate, Proof, prove_position
from crownhead.proof.prover import StopReason
from crownhead.search import Limit
from crownhead.web.api.connections import Publisher, serve_stream
from crownhead.web.api.models import PositionRequest, ResponseModel
from crownhead.web.api.translations import MessageInfo, serialize_message
from crownhead.web.service import Service, ServiceDependency

_MAX_SECONDS = 600
_MEMORY_BYTES = 3_000_000_000
_MAX_STORED_CERTIFICATES = 8

router = APIRouter(prefix="/proof")


class ProofRequest(PositionRequest):
    seconds: Annotated[float, Field(gt=0, le=_MAX_SECONDS)] = _MAX_SECONDS


class ProofMovesRequest(PositionRequest):
    id: str
    """The `id` of a `ProofMessage`."""


class ProofMessage(ResponseModel):
    """A message of the proof stream. The bounds are verified, and are for the side to move."""

    id: str
    lower_bound: WdlName
    upper_bound: WdlName
    text: str
    message: MessageInfo | None
    nodes: int
    positions: int
    """The size of the certificate."""
    stop_reason: StopReason | None
    helpful_build: tuple[int, int] | None
    """The piece count and the limit per side of tablebases that would shorten the proof."""


class ProofMoves(ResponseModel):
    moves: list[str]


@router.websocket("")
async def stream_proof(socket: WebSocket, service: ServiceDependency) -> None:
    """Receive a `ProofRequest`, and send a `ProofMessage` at each progress update and at the end."""

    async def handle_request(body: ProofRequest, publish: Publisher) -> None:
        board = body.to_board()
        proof_id = uuid.uuid4().hex
        loop = asyncio.get_running_loop()
        cancel = threading.Event()
        size = (
            await asyncio.to_thread(find_helpful_size, board, service.endgames) if service.endgames else None
        )

        def publish_proof(proof: Proof) -> None:
            if proof.certificate.strategies:
                service.certificates[proof_id] = proof.certificate
                for expired_id in [*service.certificates][:-_MAX_STORED_CERTIFICATES]:
                    del service.certificates[expired_id]
            publish(_serialize_proof(proof_id, proof, size))

        async with service.proof_lock:
            task = asyncio.ensure_future(
                asyncio.to_thread(
                    prove_position,
                    board,
                    Limit(time=body.seconds),
                    memory=_MEMORY_BYTES,
                    endgames=service.endgames or False,
                    progress=lambda proof: loop.call_soon_threadsafe(publish_proof, proof),
                    cancel=cancel,
                )
            )
            try:
                publish_proof(await asyncio.shield(task))
            finally:
                # The thread outlives a cancellation, so the lock is held until it has ended.
                cancel.set()
                await asyncio.wait([task])

    await serve_stream(socket, ProofRequest, handle_request)


@router.post("/moves")
def list_proof_moves(body: ProofMovesRequest, service: ServiceDependency) -> ProofMoves:
    """Return the moves that a recent proof contains at a position."""
    return ProofMoves(moves=[*map(str, _get_certificate(service, body.id).list_moves(body.to_board()))])


@router.get("/certificate", response_class=Response)
def download_certificate(id: str, service: ServiceDependency) -> Response:
    """Return the file of a recent proof, which `crownhead solve --verify` checks."""
    return Response(_get_certificate(service, id).to_bytes(), media_type="application/octet-stream")


def _get_certificate(service: Service, proof_id: str) -> Certificate:
    if (certificate := service.certificates.get(proof_id)) is None:
        raise HTTPException(404, create_message("proof.expired"))
    return certificate


def _serialize_proof(proof_id: str, proof: Proof, size: tuple[int, int] | None) -> ProofMessage:
    return ProofMessage(
        id=proof_id,
        lower_bound=proof.lower_bound,
        upper_bound=proof.upper_bound,
        text=str(proof),
        message=serialize_message(str(proof)),
        nodes=proof.nodes,
        positions=len(proof.certificate),
        stop_reason=proof.stop_reason,
        helpful_build=None if proof.outcome else size,
    )
