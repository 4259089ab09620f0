"""The finishing steps, in their order."""

from webscraper_node.engine.build.plan import Plan
from webscraper_node.engine.finish.chunks import Chunks
from webscraper_node.engine.finish.lists import AlignedLists
from webscraper_node.engine.finish.repeated_blocks import RepeatedBlocks
from webscraper_node.engine.finish.step import AlignedCells, Step, WithImageFacts, WithoutOutlines
from webscraper_node.engine.incremental.changes import Changes, ChunkChanges
from webscraper_node.journal.reader import JournalReader


def build_steps(plan: Plan, reader: JournalReader, changes: Changes | None, is_sample: bool) -> list[Step]:
    output = plan.output
    steps = [
        output.record == "cell" and AlignedCells(),
        plan.context.with_images and WithImageFacts(reader),
        changes,
        output.guesses_lists and AlignedLists(reader),
        output.drops_repeated and not is_sample and RepeatedBlocks(reader.records(), changes),
        output.chunk and Chunks(output.chunk, output.is_markdown),
        output.chunk and changes and ChunkChanges(changes),
        output.drops_repeated and WithoutOutlines(),
    ]
    return [step for step in steps if isinstance(step, Step)]
