from fastapi import APIRouter

from genserver.api.callers import Staff
from genserver.people import outbox
from genserver.web.context import Language, TheServer

router = APIRouter()


@router.get("/invitations/mail")
def get_mailing(server: TheServer, caller: Staff, language: Language) -> outbox.Progress:
    """Staff: how far the latest mailing has got."""
    return outbox.progress(server.database, language)


@router.delete("/invitations/mail", status_code=204)
def stop_mailing(server: TheServer, caller: Staff) -> None:
    """Staff: call off the letters that are still waiting."""
    outbox.cancel(server.database)
