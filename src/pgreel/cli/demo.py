from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer
from psycopg.types.json import Jsonb

from pgreel.batch.driver import drive
from pgreel.batch.loaders.load import load_file
from pgreel.batch.loaders.options import LoadOptions
from pgreel.cli.lists import show_screen
from pgreel.cli.load import progress_bars
from pgreel.cli.output import say, show_rows, tell
from pgreel.cli.serve import DEFAULT_PORT, DEFAULT_WORKERS, run_server
from pgreel.database import DEMO, Connection, fetch_rows, fetch_value, locate
from pgreel.embedded.server import EmbeddedServer, default_home
from pgreel.installation import connect
from pgreel.keys import Scope, create_key

commands = typer.Typer()

NEXT_STEPS = """
Try the simulated operator (after `uv run`, in a checkout):
  pgreel --db demo recommend {user} --context '{{"max_age": 12}}'
  pgreel --db demo similar {item}
  pgreel --db demo whats-on {user} --context '{{"window": "tonight"}}'
  pgreel --db demo psql     then: SELECT * FROM reel.recommend('{user}');
  pgreel demo --serve       the API, and a console for analysts
Then use your own data:
  pgreel init && pgreel load events FILE && pgreel refresh
`pgreel stop` stops the embedded server."""


@commands.command()
def demo(
    serve: Annotated[bool, typer.Option("--serve", help="Then serve its API and console.")] = False,
    port: Annotated[int, typer.Option(min=0, max=65535)] = DEFAULT_PORT,
) -> None:
    """Run a simulated operator end to end, in an embedded database of its own."""
    from pgreel.install import install

    server = EmbeddedServer(default_home())
    server.start()
    server.create_database(DEMO, replace=True)
    target = locate(DEMO)
    tell(f"Writing to {target.label}")
    install(target.url)
    with connect(target) as connection:
        _simulate(connection)
        tell("Building the models...")
        request = "('refresh', '{auto}', now(), '{}')"
        drive(
            connection,
            fetch_value(connection, f"SELECT reel_core.start_run({request}, true, NULL)"),
        )
        say("auto: " + fetch_value(connection, "SELECT why FROM reel.auto"))
        _measure_effect(connection)
        user = _show_household(connection)
        key = create_key(connection, "demo", Scope.ADMIN)
    if serve:
        address = f"http://127.0.0.1:{port}/v1/recommendations?user_id={user}"
        say(f"\nTry:\n  curl -H 'Authorization: Bearer {key}' '{address}'")
        page = f"http://127.0.0.1:{port}/console/household?user_id={user}&time=20:15&key={key}"
        say(f"Open the console:\n  {page}\n")
        run_server(target, "127.0.0.1", port, DEFAULT_WORKERS)


def _simulate(connection: Connection) -> None:
    from pgreel.demo import broadcasts, simulation

    connection.execute("SELECT reel.configure('operator', %s)", [Jsonb({"timezone": "UTC"})])
    with TemporaryDirectory() as folder, progress_bars() as progress:
        items, airings, events = (
            load_file(connection, path, LoadOptions(kind), progress).stored
            for kind, path in simulation.write_files(Path(folder)).items()
        )
    connection.execute("SELECT reel.upsert_channels(%s)", [Jsonb(broadcasts.channels())])
    connection.execute("""INSERT INTO reel.home_rows (row_name, position, title, content, kinds)
                          VALUES ('clips', 45, 'Clips', 'top_picks', '{clip}')""")
    say(
        f"A simulated operator: {simulation.HOUSEHOLDS:,} households, {items:,} items, "
        f"{airings:,} airings and {events:,} events, all invented. "
        "It shows how pgreel works, not how well."
    )


def _measure_effect(connection: Connection) -> None:
    from pgreel.batch.lift.estimate import measure_lift
    from pgreel.demo import simulation, visits

    tell("Simulating an experiment, and measuring lift...")
    visits.simulate_visits(connection)
    today = datetime.now(UTC).date()
    connection.execute(
        """INSERT INTO reel.customer_base (day, customers)
           SELECT %s - days_ago, %s FROM generate_series(0, 300, 7) days_ago""",
        [today, simulation.HOUSEHOLDS],
    )
    # Not the last week, when live TV and clips begin.
    weeks = simulation.LAUNCHED_DAYS_AGO // 7 - 1
    measure_lift(connection, today - timedelta(simulation.LAUNCHED_DAYS_AGO), weeks)


def _show_household(connection: Connection) -> str:
    user: str = fetch_value(
        connection,
        """SELECT user_id FROM reel.ratings GROUP BY user_id
           HAVING count(*) BETWEEN 10 AND 12 AND bool_or(item_id LIKE 'tv%')
               AND reel.arm(user_id) = 'auto'
           ORDER BY (SELECT ARRAY[count(DISTINCT row_name), count(DISTINCT source)]
                     FROM reel.home(user_id, 3)) DESC, user_id
           LIMIT 1""",
    )
    history = """SELECT title, kind, genres, rating
                 FROM reel.ratings JOIN reel.items USING (item_id)
                 WHERE user_id = %s ORDER BY rated_at DESC"""
    say(f"\nWhat {user} has watched:\n")
    show_rows(fetch_rows(connection, history, user))
    tiles = fetch_rows(connection, "SELECT * FROM reel.home(%s, 3)", user)
    say(f"\nThe home screen of {user}:")
    show_screen(tiles)
    say(NEXT_STEPS.format(user=user, item=tiles[-1]["item_id"]))
    return user
