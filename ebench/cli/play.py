"""`ebench play`: solving a task from a shell."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ebench.cli.options import DEFAULT_OUT, OneMode, Out, Pinned
from ebench.cli.tasks import selected_builds
from ebench.domain.names import as_json

if TYPE_CHECKING:
    from ebench.store import Build

app = typer.Typer(no_args_is_help=True, help="Solve a task from a shell. Only `finish` shows the answer.")
EpisodeId = Annotated[str, typer.Argument(metavar="EPISODE", help="What `play start` printed.")]


@app.command()
def start(
    domain: Annotated[str, typer.Option("--domain", metavar="D", help="A domain that has been built.")],
    task: Annotated[str, typer.Option("--task", metavar="ID", help="`ebench tasks` lists them.")],
    mode: OneMode = "tools",
    agent: Annotated[str, typer.Option(metavar="NAME", help="The name in the scores.")] = "play",
    build: Pinned = None,
    out: Out = DEFAULT_OUT,
) -> None:
    """Open an episode, and print its id, the request and the tools. A pipe gets them as JSON."""
    from ebench.running import plays
    from ebench.store import Folder

    folder = Folder(out) if build else Folder(out).existing()
    [chosen] = selected_builds(folder, [domain], build)
    episode, attempt = plays.start(folder, chosen, task, mode, agent)
    warn_of_real_rows(chosen)
    if not sys.stdout.isatty():
        print(as_json({"episode": episode, "messages": attempt.messages, "tools": attempt.tools}))
        return
    system, request = (message["content"] for message in attempt.messages)
    for tool in (schema["function"] for schema in attempt.tools):
        takes = tool["parameters"]
        names = ", ".join(
            name + "?" * (name not in takes.get("required", ())) for name in takes.get("properties", ())
        )
        print(f"{tool['name']}({names})\n    {tool['description']}")
    print(f"\n{system}\n\nThe request:\n{request}\n\nEpisode {episode}")


@app.command()
def call(
    episode: EpisodeId,
    tool: Annotated[str, typer.Argument(metavar="TOOL")],
    arguments: Annotated[str, typer.Argument(metavar="[JSON]")] = "{}",
    out: Out = DEFAULT_OUT,
) -> None:
    """Call a tool, and print its result or its refusal."""
    _call(out, episode, tool, arguments)


@app.command()
def code(episode: EpisodeId, out: Out = DEFAULT_OUT) -> None:
    """Run Python from standard input, in an episode that was started with --mode code."""
    source = sys.stdin.buffer.read().decode("utf-8-sig", errors="replace")
    _call(out, episode, "exec_code", as_json({"code": source}))


@app.command()
def finish(
    episode: EpisodeId,
    message: Annotated[str, typer.Option(metavar="TEXT", help="What you say to the user.")] = "",
    out: Out = DEFAULT_OUT,
) -> None:
    """End the episode, record the trial and print the verdict. If the user has more to say, print that."""
    from ebench.messages import encodable
    from ebench.running import plays
    from ebench.running.outside import disclosed
    from ebench.store import Folder

    ending = plays.finish(Folder(out).existing(), episode, encodable(message).strip())
    print(as_json({"reply": ending} if isinstance(ending, str) else disclosed(ending)))


def warn_of_real_rows(build: "Build") -> None:
    if build.real_data:
        print(
            f"{build.name} holds real rows. The agent, and any model behind it, can read them.",
            file=sys.stderr,
        )


def _call(out: Path, episode: str, tool: str, arguments: str) -> None:
    from ebench.messages import encodable
    from ebench.running import plays
    from ebench.store import Folder

    print(plays.call(Folder(out).existing(), episode, encodable(tool), encodable(arguments)).text)
