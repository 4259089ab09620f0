import asyncio
import threading

from webscraper_node.fetch.policy import slots
from webscraper_node.fetch.policy.slots import Share, Slots


def takes_now(pool, share):
    """Whether a request gets a slot without waiting."""

    async def take():
        taking = asyncio.create_task(pool.take(share))
        await asyncio.sleep(0)
        return taking.done()

    return asyncio.run(take())


def fill(pool, shares, each=8):
    for share in shares:
        while share.held < each and takes_now(pool, share):
            pass
    return sum(share.held for share in shares)


def test_a_healthy_host_is_fetched_whole_while_others_hang(project, site, new_site):
    finished, waited = threading.Event(), []

    def last(request):
        finished.set()
        return "last"

    def hang(request):
        waited.append(finished.wait(20))
        return f"late {request.path}"

    hanging = [url for _ in range(4) for url in new_site().serve({f"/{n}": hang for n in range(4)})]
    healthy = site.serve({f"/{n}": f"page {n}" for n in range(30)} | {"/last": last})
    http = {"concurrency": 12, "per_host_concurrency": 4, "timeout_s": 60}
    assert len(project.run(hanging + healthy, http=http).records) == 47
    assert waited == [True] * 16


def test_hosts_that_have_not_answered_leave_room_for_all_that_a_quick_host_may_send():
    pool, quick = Slots(64, 8, 10), Share()
    assert fill(pool, [Share() for _ in range(20)]) == 48
    for _ in range(8):
        assert takes_now(pool, quick)
        pool.give_back(quick, 0.1)
    assert fill(pool, [quick]) == 8


def test_slow_hosts_get_every_slot_only_when_no_host_answers_quickly(monkeypatch):
    pool, shares = Slots(64, 8, 10), [Share(quick_answers=8) for _ in range(8)]
    for share in shares:
        assert takes_now(pool, share)
        pool.give_back(share, 9)
    assert fill(pool, shares) == 50
    monkeypatch.setattr(slots, "monotonic", lambda now=slots.monotonic: now() + 11)
    assert fill(pool, shares) == 64


def test_a_free_slot_goes_to_the_host_that_holds_fewest_and_not_to_one_that_left():
    pool, many, few, gone = Slots(4, 4, 10), Share(quick_answers=9), Share(quick_answers=9), Share()
    fill(pool, [few], each=1)
    fill(pool, [many])

    async def wait_for_one():
        waiting = [asyncio.create_task(pool.take(share)) for share in (gone, many, few)]
        await asyncio.sleep(0)
        waiting[0].cancel()
        pool.give_back(many, 0.1)
        await waiting[2]

    asyncio.run(wait_for_one())
    assert (gone.held, many.held, few.held) == (0, 2, 2)
