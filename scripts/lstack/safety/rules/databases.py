"""Rules for databases: SQL and scripts given to a client, and the tools' own commands."""

from __future__ import annotations

import re

from lstack.safety.rules.rule import ASK, BLOCK, Rule, is_rehearsal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from lstack.safety.places import Site
    from lstack.safety.shell.values import Call

_SQL_CLIENTS = (
    "<sql>|psql|pgcli|mysql|mycli|mariadb|mysqlsh|sqlite3|sqlite|litecli|duckdb|sqlcmd|sqlplus|clickhouse-client|clickhouse|cockroach"
    "|cqlsh|snowsql|snow|usql|trino|presto|beeline|hive|spark-sql|influx|ysqlsh, dolt sql, bq query, turso db shell, wrangler d1 execute"
    ", prisma db execute, heroku pg:psql, rails dbconsole|db, manage.py dbshell"
)
_SCRIPT_CLIENTS = "mongo|mongosh"
_COMMENT = r"--(?:[ \t]|(?<![^\n]--))[^\n]*|(?m:^[ \t]{0,40}#[^\n]*)|/\*.*?(?:\*/|\Z)"
_DATA = rf"(?s)'[^']*'|\"[^\"]*\"|{_COMMENT}|\bas\s+\$\$.*?(?:\$\$|\Z)|\(\s*select\b[^()]{{0,2000}}\)"
_JS_DATA = r"'[^'\n]*'|\"[^\"\n]*\"|//[^\n]*"
# Where a statement may start: after a client's own command, in a DO block or a CTE, or in T-SQL on a new line.
_BREAK = r";|(?m:^[ \t]{0,40}(?:[\\.].*|go\b))|\bbegin\b|\bas ?\((?= ?(?:delete|update)\b)|\n(?=[ \t]{0,40}drop (?:database|table))"
_START = r"\s*(?:explain\s+analyze\s+)?"


def _texts(call: Call) -> list[str]:
    """Each argument, since clients differ in which carries the statement, and the input."""
    return [re.sub(r"^(?:--[\w-]+=|-[ceQq](?=\S))", "", arg) for arg in call.args] + [call.stdin]


def _blank(data: re.Match[str]) -> str:
    return " " if data[0].lstrip()[0] in "-#/" else " _ "


def _sql(pattern: str) -> Callable[[Call, Site], bool]:
    def has_statement(call: Call, _site: Site) -> bool:
        texts = (text.lower() for text in _texts(call) if len(text.split(None, 1)) > 1)
        if call.name.startswith(("my", "maria")):
            texts = (text.replace("\\'", "") for text in texts)
        statements = (one.strip() for text in texts for one in re.split(_BREAK, re.sub(_DATA, _blank, text)))
        is_real = not is_rehearsal(call) and ":memory:" not in call.args
        return is_real and any(re.match(f"(?s){_START}(?:{pattern})", one) for one in statements)

    return has_statement


def _script(pattern: str) -> Callable[[Call, Site], bool]:
    return lambda call, _: any(re.search(pattern, re.sub(_JS_DATA, "_", text)) for text in _texts(call))


def _flushes(call: Call, _site: Site) -> bool:
    words = [arg.lower() for arg in call.args]
    first = next(
        (word for before, word in zip(["", *words], words) if not word.startswith("-") and not before.startswith("-")),
        "",
    )
    lines = [line.strip().lower().partition(" ")[0] for line in call.stdin.splitlines()]
    is_query = first in ("get", "set", "command", "acl", "help", "echo", "keys")
    return (not is_query and bool({"flushall", "flushdb"} & {*words, *lines})) or (
        call.bulk and first in ("del", "unlink")
    )


def _deletes_an_index(call: Call, _site: Site) -> bool:
    text = " ".join(call.args)
    return bool(re.search(r"(?i)(?:-X|--request) ?DELETE\b", text) and re.search(r":9200/[^/\s]+/?(?:\s|$)", text))


RULES = (
    Rule("drop-database", BLOCK, _SQL_CLIENTS, when=_sql(r"drop\s+(?:database|keyspace)\b"),
         reason="it drops a whole database", safer="The user must do this by hand.",
         stops=("psql -c 'DROP DATABASE shop'", "echo 'drop  database x;' | mysql", "psql <<EOF\n\\c postgres\nDROP DATABASE x;\nEOF", "mysql -e'DROP DATABASE x'"),
         passes=("""psql -c "SELECT 'DROP DATABASE x'" """, "psql -c '-- DROP DATABASE x'")),
    Rule("drop-database-tool", BLOCK, "dropdb *, mysqladmin|mariadb-admin ... drop, pg_dropcluster *",
         reason="it drops a whole database", safer="The user must do this by hand.",
         stops=("dropdb shop", "mysqladmin -u root drop crm"), passes=("dropdb --help", "mysqladmin status")),
    Rule("drop-mongo-database", BLOCK, _SCRIPT_CLIENTS, when=_script(r"\.dropDatabase\s*\(|dropDatabase\s*:"),
         reason="it drops a whole database", safer="The user must do this by hand.",
         stops=("mongosh shop --eval 'db.dropDatabase()'",), passes=("""mongosh --eval 'print("db.dropDatabase()")'""",)),
    Rule("drop-table", ASK, _SQL_CLIENTS,
         when=_sql(r"drop\s+(?:table|schema|owned|measurement)\b|truncate\s+[^\s(]|alter\s+table\b.*\bdrop\s+(?!\s|(?:constraint|index|key|foreign|primary|check|default|not|identity|expression)\b)"),
         reason="it drops stored data", safer="Dump the table first.",
         stops=("sqlite3 a.db 'drop table t'", "psql -c 'TRUNCATE t'", "psql -c 'ALTER TABLE t DROP COLUMN c'", """python -c "db.execute('DROP TABLE t')" """),
         passes=("mysql -e 'SELECT TRUNCATE(a, 2) FROM t'", "psql -c 'ALTER TABLE t ALTER c DROP NOT NULL'", "psql -c 'DROP INDEX i'")),
    Rule("change-every-row", ASK, _SQL_CLIENTS,
         when=_sql(r"(?:delete\s+from|update\s+\S+\s+(?:\S+\s+){0,2}set)\b(?:(?!.*\bwhere\b)|.*\bwhere\s+(?:1\s*=\s*1|true|1)\s*$)"),
         reason="it deletes or changes every row of a table", safer="Add a WHERE clause.",
         stops=("psql -c 'DELETE FROM t'", "mysql -e 'update t set a = 1 where 1=1'"), passes=("psql -c 'DELETE FROM t WHERE id = 1'", "psql -c 'EXPLAIN DELETE FROM t'")),
    Rule("empty-collection", ASK, _SCRIPT_CLIENTS, when=_script(r"\.drop\s*\(|\.(?:deleteMany|remove|updateMany)\s*\(\s*(?:\{\s*\}|\))"),
         reason="it drops or changes a whole collection", safer="Add a filter.",
         stops=("mongosh --eval 'db.a.deleteMany({})'",), passes=("mongosh --eval 'db.a.deleteMany({x: 1})'",)),
    Rule("flush-cache", ASK, "redis-cli|valkey-cli|keydb-cli", when=_flushes,
         reason="it deletes every key", safer="Delete the keys that you mean.",
         stops=("redis-cli -n 2 flushdb", "redis-cli keys '*' | xargs redis-cli del"), passes=("redis-cli GET flushall",)),
    Rule("delete-search-index", ASK, "curl", when=_deletes_an_index,
         reason="it deletes a search index", safer="Take a snapshot first.",
         stops=("curl -XDELETE localhost:9200/logs",), passes=("curl -X DELETE localhost:9200/logs/_doc/1",)),
    Rule("empty-datastore", ASK,
         "etcdctl del --prefix, kafka-topics|kafka-topics.sh --delete, rpk topic delete, rabbitmqctl reset|force_reset|purge_queue|delete_queue|delete_vhost"
         ", celery purge, mongorestore --drop, pg_restore -c|--clean, influx bucket delete, consul kv delete -recurse",
         reason="it deletes stored data", safer="Take a backup first.",
         stops=("kafka-topics.sh --delete --topic t", "pg_restore --clean -d shop x.dump"), passes=("pg_restore -d shop x.dump",)),
    Rule("reset-database", ASK,
         "rails|rake|npm|pnpm|yarn|bun|sequelize|sequelize-cli ... db:drop*|db:reset*|db:schema:load*|db:structure:load|db:purge*|db:migrate:reset|db:truncate_all|db:seed:replant|db:migrate:undo:all"
         ", prisma migrate reset, prisma db push --force-reset|--accept-data-loss, supabase db reset, typeorm* schema:drop, drizzle-kit push --force"
         ", knex migrate:rollback --all, mikro-orm schema:drop|schema:fresh|migration:fresh, ace migration:fresh|migration:reset|migration:refresh|db:wipe"
         ", manage.py|django-admin|django flush|reset_db|reset_schema, manage.py|django-admin migrate * zero, alembic downgrade base, flask db downgrade base, airflow db reset"
         ", artisan|sail ... migrate:fresh|migrate:refresh|migrate:reset|db:wipe, console|symfony ... doctrine:database:drop|doctrine:schema:drop|doctrine:fixtures:load"
         ", wp db reset|drop|clean, drush sql-drop|sql:drop, mix ... ecto.drop|ecto.reset, dotnet ef database drop, dotnet-ef database drop"
         ", flyway clean, mvn|mvnw ... flyway:clean|liquibase:dropall, gradle|gradlew ... flywayclean, liquibase dropall|drop-all"
         ", diesel|sqlx database|db reset|drop, cargo sqlx database|db reset|drop, dbmate drop, goose ... reset, migrate drop, atlas schema clean",
         reason="it drops the database's content", safer="Run the migrations forward, or dump it first.",
         stops=("bundle exec rake db:reset", "pnpm prisma migrate reset", "python3 manage.py flush", "php artisan migrate:fresh", "docker compose exec web bin/rails db:drop"),
         passes=("rails db:migrate", "python manage.py migrate")),
)  # fmt: skip
