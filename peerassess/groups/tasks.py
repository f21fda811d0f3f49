from peerassess.celery import app
from peerassess.groups import adopting, suggesting


@app.task
def refresh_workspace(question_id: int) -> None:
    suggesting.refresh(question_id)


@app.task
def sweep_workspaces() -> None:
    suggesting.resend_refreshes()
    for question in adopting.questions_behind().select_related("assignment__course"):
        adopting.catch_up(question)
