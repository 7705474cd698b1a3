from types import SimpleNamespace

from bot.discord.duty import Duty
from engine.shards import ALL


def test_a_successor_drops_what_its_holder_took_but_no_later_update():
    taken, acted = set(), []
    lease = SimpleNamespace(wanted=ALL, is_sure=True, taken_elsewhere=taken, note_taken=taken.add)
    engine = SimpleNamespace(served=SimpleNamespace())
    duty = Duty(engine, lease, before_acting=None, take_up=None)
    duty._open = ALL
    for event in ("guild_channel_update", "guild_channel_delete") * 2:
        duty.offer(event, SimpleNamespace(id=1), lambda event=event: acted.append(event))

    assert acted == ["guild_channel_update", "guild_channel_delete", "guild_channel_update"]
