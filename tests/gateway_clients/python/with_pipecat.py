"""Plays the calls in its argument through a Pipecat pipeline, and prints what its speech engine was given."""

import asyncio
import json
import sys

from pipecat.frames.frames import EndFrame, LLMRunFrame, TTSAudioRawFrame
from pipecat.pipeline.pipeline import Pipeline
from pipecat.pipeline.worker import PipelineWorker
from pipecat.processors.aggregators.llm_context import LLMContext
from pipecat.processors.aggregators.llm_response_universal import LLMContextAggregatorPair
from pipecat.services.llm_service import FunctionCallParams
from pipecat.services.openai.llm import OpenAILLMService
from pipecat.services.settings import TTSSettings
from pipecat.services.tts_service import TextAggregationMode, TTSService
from pipecat.workers.runner import WorkerRunner


class Speech(TTSService):
    """A stand-in that notes each text and answers with silence."""

    def __init__(self, mode):
        settings = TTSSettings(model=None, voice=None, language=None)
        super().__init__(text_aggregation_mode=mode, push_start_frame=True, push_stop_frames=True, settings=settings)
        self.texts = []

    async def run_tts(self, text, context_id):
        self.texts.append(text)
        yield TTSAudioRawFrame(bytes(320), self.sample_rate, 1, context_id=context_id)


async def play(url, instructions, question, stream, slots):
    days, errors, answers, calls = [], [], [], []

    async def free_slots(params: FunctionCallParams, day: str):
        """Lists the free slots.

        Args:
            day: A day of the week.
        """
        days.append(day)
        await params.result_callback(slots)

    settings = OpenAILLMService.Settings(model="scripted", system_instruction=instructions)
    llm = OpenAILLMService(base_url=url, settings=settings)
    context = LLMContext([{"role": "user", "content": question}], [free_slots])
    if not stream:
        return {"texts": [await llm.run_inference(context)], "days": days}

    speech, turns = Speech(TextAggregationMode(sys.argv[2])), LLMContextAggregatorPair(context)
    worker = PipelineWorker(Pipeline([turns.user(), llm, speech, turns.assistant()]), enable_rtvi=False)

    @llm.event_handler("on_function_calls_started")
    async def note_the_calls(_, started):
        calls.append(started)

    @turns.assistant().event_handler("on_assistant_turn_stopped")
    async def end_after_the_last_turn(_, message):
        answers.append(message)
        if len(answers) > len(calls):
            await worker.queue_frame(EndFrame())

    @worker.event_handler("on_pipeline_error")
    async def note_the_error(_, frame):
        errors.append({"status": frame.exception.status_code, "code": frame.exception.code})
        await worker.queue_frame(EndFrame())

    await worker.queue_frame(LLMRunFrame())
    runner = WorkerRunner(handle_sigint=False)
    await runner.add_workers(worker)
    await runner.run()
    return errors[0] if errors else {"texts": speech.texts, "days": days}


async def main():
    print(json.dumps([await play(**call) for call in json.loads(sys.argv[1])]))


asyncio.run(main())
