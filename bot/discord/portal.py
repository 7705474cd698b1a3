"""Reaching Discord, and what it says about the bot over REST alone, with no gateway session."""

from collections.abc import AsyncIterator, Iterable, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass
from typing import Any

import aiohttp
import discord
import yarl
from discord.gateway import DiscordWebSocket
from discord.http import HTTPClient, Route

from bot.discord.access import missing_permissions
from engine.config import Config, without_credentials
from engine.errors import PlayError

DEVELOPER_PORTAL = "https://discord.com/developers/applications"
PUBLIC_BOT = (
    "Anyone can add this bot to their server and play at your cost. To stop that, set Install Link "
    "to None on the portal's Installation page, then turn off Public Bot on its Bot page."
)
_SERVERS_PER_PAGE = 200
_recommended_gateway = HTTPClient.get_bot_gateway


class BadToken(PlayError):
    def __init__(self) -> None:
        super().__init__(
            "Discord refused the token (DISCORD_TOKEN).",
            remedy=f"At {DEVELOPER_PORTAL}, open your application's Bot page, press Reset Token "
            "and paste the new token into `greenroom setup`. The Application ID, Public Key and "
            "Client Secret are not the token.",
        )


class IntentOff(PlayError):
    def __init__(self, application_id: int | None = None) -> None:
        page = bot_page(application_id) if application_id else f"the Bot page at {DEVELOPER_PORTAL}"
        super().__init__(
            "The Message Content intent is off, so the bot cannot read what players write.",
            remedy=f"Open {page}, turn on Message Content Intent under Privileged Gateway "
            "Intents, and press Save Changes.",
        )


class Unreachable(PlayError):
    def __init__(self, cause: str) -> None:
        super().__init__(
            f"Could not reach Discord at {without_credentials(Route.BASE)}: {cause}.",
            remedy="Check this machine's connection and https://discordstatus.com, and "
            "GREENROOM_DISCORD_API and GREENROOM_DISCORD_GATEWAY if you set them.",
        )


def bot_page(application_id: int) -> str:
    return f"{DEVELOPER_PORTAL}/{application_id}/bot"


def point_at(config: Config) -> None:
    """Send this process's Discord traffic to the operator's addresses, if any are set."""
    if config.discord_api:
        # Webhooks and interaction responses build their addresses from this class too.
        Route.BASE = config.discord_api
    if config.discord_gateway:
        DiscordWebSocket.DEFAULT_GATEWAY = yarl.URL(config.discord_gateway)
        # A client that asks how many shards to run would otherwise go where the answer points.
        HTTPClient.get_bot_gateway = _chosen_gateway  # type: ignore[method-assign]


async def _chosen_gateway(self: HTTPClient) -> tuple[int, str, Any]:
    shards, _, limits = await _recommended_gateway(self)
    return shards, str(DiscordWebSocket.DEFAULT_GATEWAY), limits


@contextmanager
def explained() -> Iterator[None]:
    """Turn a failure to connect to Discord into its cause and its fix."""
    try:
        yield
    except discord.LoginFailure as error:
        raise BadToken from error
    except discord.PrivilegedIntentsRequired as error:
        raise IntentOff from error
    except discord.ConnectionClosed as error:
        if error.code == 4004:  # The token was reset while the bot ran.
            raise BadToken from error
        raise Unreachable(f"the gateway closed with code {error.code}") from error
    except discord.HTTPException as error:
        raise Unreachable(f"the answer was HTTP {error.status}") from error
    except aiohttp.ClientConnectorError as error:
        raise Unreachable(f"no connection to {error.host} ({error.os_error})") from error
    except (aiohttp.ClientError, discord.GatewayNotFound, TimeoutError) as error:
        raise Unreachable(f"the connection failed ({type(error).__name__})") from error


@dataclass(frozen=True, slots=True)
class Application:
    id: int
    name: str
    reads_messages: bool
    public: bool
    needs_code_grant: bool
    has_interactions_endpoint: bool

    def obstacles(self) -> Iterator[PlayError]:
        """Portal settings, left over from another use, that stop this bot working."""
        if self.needs_code_grant:
            yield PlayError(
                "The application requires an OAuth2 code grant, so its invite link cannot work.",
                remedy=f"Turn off Requires OAuth2 Code Grant at {bot_page(self.id)}",
            )
        if self.has_interactions_endpoint:
            yield PlayError(
                "Discord sends this application's commands to a web address, not to the bot.",
                remedy="Clear Interactions Endpoint URL at "
                f"{DEVELOPER_PORTAL}/{self.id}/information",
            )


@dataclass(frozen=True, slots=True)
class Server:
    id: int
    name: str
    missing: list[str]


@dataclass(frozen=True, slots=True)
class Channel:
    label: str
    missing: list[str]


class Portal:
    """A signed-in bot's view of its own application, servers and channels."""

    def __init__(self, client: discord.Client) -> None:
        self._client = client

    async def application(self) -> Application:
        info = await self._client.application_info()
        return Application(
            id=info.id,
            name=info.name,
            # The portal's switch sets the "limited" flag; a reviewed application has the other.
            reads_messages=info.flags.gateway_message_content
            or info.flags.gateway_message_content_limited,
            public=info.bot_public,
            needs_code_grant=info.bot_require_code_grant,
            has_interactions_endpoint=bool(info.interactions_endpoint_url),
        )

    async def servers(self) -> list[Server]:
        """Every server that the bot is in, with what its roles there lack."""
        servers: list[Server] = []
        while True:
            # `fetch_guilds` drops the permissions, which would then cost two requests a server.
            page = await self._client.http.get_guilds(
                _SERVERS_PER_PAGE, after=servers[-1].id if servers else None, with_counts=False
            )
            for entry in page:
                granted = discord.Permissions(int(entry.get("permissions", 0)))
                servers.append(
                    Server(int(entry["id"]), entry["name"], missing_permissions(granted))
                )
            if len(page) < _SERVERS_PER_PAGE:
                return servers

    async def channels(self, server_id: int, place_ids: Iterable[int]) -> list[Channel]:
        """The channels that govern these places, each once. Deleted ones are left out."""
        assert self._client.user is not None
        guild = await self._client.fetch_guild(server_id, with_counts=False)
        me = await guild.fetch_member(self._client.user.id)
        channels: dict[int, Channel] = {}
        for place_id in place_ids:
            try:
                place = await guild.fetch_channel(place_id)
                # A thread has no permissions of its own, and its branches open in its parent.
                if isinstance(place, discord.Thread):
                    if place.parent_id in channels:
                        continue
                    place = await guild.fetch_channel(place.parent_id)
            except discord.NotFound:
                continue
            except discord.Forbidden:
                link = f"https://discord.com/channels/{server_id}/{place_id}"
                channels[place_id] = Channel(link, ["View Channel"])
            else:
                assert not isinstance(place, discord.Thread)
                channels[place.id] = Channel(f"#{place.name}", _missing_in(place, me))
        return list(channels.values())


def _missing_in(channel: discord.abc.GuildChannel, me: discord.Member) -> list[str]:
    # The base class counts overwrites but not implied denials: these are the switches to change.
    granted = discord.abc.GuildChannel.permissions_for(channel, me)
    if isinstance(channel, discord.ForumChannel):
        granted.create_public_threads = True  # Send Messages is what opens a forum post.
    return missing_permissions(granted)


@asynccontextmanager
async def sign_in(config: Config) -> AsyncIterator[Portal]:
    """Failures, here or in the block, come out as `BadToken` or `Unreachable`."""
    if config.discord_token is None:
        raise BadToken
    point_at(config)
    with explained():
        async with discord.Client(intents=discord.Intents(guilds=True)) as client:
            await client.login(config.discord_token.get_secret_value())
            yield Portal(client)
