"""The finishing steps, in their order."""

from webscraper_node.engine.changes import Changes, ChunkChanges
from webscraper_node.engine.chunks import Chunks
from webscraper_node.engine.plan import Plan
from webscraper_node.engine.repeated_blocks import RepeatedBlocks
from webscraper_node.engine.small_steps import AlignedCells, WithImageFacts, WithoutOutlines
from webscraper_node.engine.step import Step
from webscraper_node.journal.findings import Findings


def build_steps(plan: Plan, findings: Findings, changes: Changes | None, is_sample: bool) -> list[Step]:
    output = plan.output
    steps = [
        output.record == "cell" and AlignedCells(),
        plan.context.with_images and WithImageFacts(findings),
        changes,
        output.drops_repeated and not is_sample and RepeatedBlocks(findings.records(), changes),
        output.chunk and Chunks(output.chunk, output.is_markdown),
        output.chunk and changes and ChunkChanges(changes),
        output.drops_repeated and WithoutOutlines(),
    ]
    return [step for step in steps if isinstance(step, Step)]
