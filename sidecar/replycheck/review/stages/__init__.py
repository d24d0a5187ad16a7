"""The checks that need the network, and so run when a reply is complete."""

from replycheck.review.stages.base import Stage, StageEvent
from replycheck.review.stages.judging import JudgeStage
from replycheck.review.stages.links import LinkStage

__all__ = ["STAGES", "Stage", "StageEvent"]

STAGES: tuple[type[Stage], ...] = (LinkStage, JudgeStage)
