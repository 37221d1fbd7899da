import asyncio

from app.schemas import ItemIn
from app.serving.heads import Heads


def test_a_shared_head_is_never_older_than_the_call(store):
    heads = Heads(store.database)

    async def write_and_read(turns):
        for _ in range(turns):  # so that calls begin before, between and after others' checks
            await asyncio.sleep(0)
        store.put_item(ItemIn(title="A post"))
        with store.view() as view:
            written = view.head.position
        return (await heads.read()).position - written

    async def all_at_once():
        return await asyncio.gather(*map(write_and_read, [2, 1, 0, 0, 1, 2, 5, 3]))

    assert min(asyncio.run(all_at_once())) == 0
    heads.close()
