# Functions for the scripts of inputs.yaml and workloads.yaml, which run in the data folder with
# ROWS, SEED, KEYWAY, JAVA_TEST and the PG* variables set.
set -euo pipefail

# DuckDB on standard input, with macros for seeded random values and for reading CSV as text.
duck() {
  { echo "CREATE TEMP MACRO pick(i, salt, n) AS (hash(i, salt, $SEED) % n::UBIGINT)::BIGINT;
          CREATE TEMP MACRO pad(n, width) AS lpad(n::VARCHAR, width, '0');
          CREATE TEMP MACRO texts(path) AS TABLE FROM read_csv(path, all_varchar = true);"
    cat
  } | duckdb -bail -csv -noheader "$@"
}

# Notes the files that an input's script has made.
list_made() { find . -maxdepth 1 -type f -newer begun ! -name '*.made' >"$1.made"; }

# Reads some inputs' files, so that no side waits for the disk because it comes first.
warm() { for input; do xargs -r cat <"$input.made"; done >/dev/null; }

# Runs a pipeline on the runner that RUNNER names.
run() { "$KEYWAY" run "$@" --runner "${RUNNER:-direct}"; }

sql() { psql -X -qAt -v ON_ERROR_STOP=1 -c 'SET client_min_messages = warning' "$@"; }
maria() { mariadb --no-defaults -h 127.0.0.1 -P "$MARIADB_PORT" -u root --local-infile -BN -e "$1" "$MARIADB_DATABASE"; }

# Statements on an H2 file. The shell's exit status hides errors, so the script runner is used.
h2() { echo "$2" >h2.sql && $JAVA_TEST org.h2.tools.RunScript -url "jdbc:h2:./$1" -user '' -showResults -script h2.sql; }

SALES_COLUMNS='sale bigint, customer varchar(20), sku varchar(20), store int, sold_on date, quantity int, amount numeric(12, 2)'

# A count and a checksum that do not depend on the rows' order.
digest() { duck <<<"SELECT count(*), sum(hash(t)) FROM (FROM $1) t;"; }
sql_digest() { sql -c "SELECT count(*), sum(hashtextextended(t::text, 0)::numeric) FROM ($1) t"; }

# DuckDB cannot size a CSV file well, and may otherwise build its hash tables on the facts.
FIXED_JOIN_ORDER="SET disabled_optimizers = 'join_order,build_side_probe_side';"

# The six decodes of a table or file, to a file.
duck_decode() {
  duck <<SQL
$FIXED_JOIN_ORDER
COPY (SELECT s.*, a.name AS title_name, b.name AS channel_name, c.name AS born_in, d.name AS lives_in,
             e.name AS course_name, f.name AS town_name
      FROM $1 s
      LEFT JOIN texts('titles.csv') a ON s.title = a.code LEFT JOIN texts('channels.csv') b ON s.channel = b.code
      LEFT JOIN texts('countries.csv') c ON s.born = c.code LEFT JOIN texts('countries.csv') d ON s.lives = d.code
      LEFT JOIN texts('courses.csv') e ON s.course = e.code LEFT JOIN texts('towns.csv') f ON s.town = f.code) TO '$2';
SQL
}

# The star load: DuckDB joins, and psql moves rows in and out of PostgreSQL. It takes a statement to run after the load.
duck_star() {
  sql -c '\copy (SELECT customer_key, code FROM customer) TO customers.out CSV HEADER' \
    -c '\copy (SELECT product_key, sku FROM product) TO products.out CSV HEADER' -c '\copy store TO stores.out CSV HEADER'
  cat >add.sql <<SQL
SELECT coalesce(max(customer_key), 0) AS known FROM customer \gset
\copy customer (code) FROM new.out CSV HEADER
COPY (SELECT customer_key, code FROM customer WHERE customer_key > :known) TO STDOUT CSV HEADER \g added.out
SQL
  printf '%s\n' '\copy fact (sale, customer_key, product_key, store_key, sold_on, quantity, amount) FROM pstdin CSV HEADER' "${1:-}" >load.sql
  duck <<SQL | sql -1 -f load.sql
$FIXED_JOIN_ORDER
CREATE TABLE sales AS FROM read_csv('sales.csv');
CREATE TABLE customers (customer_key INT, code TEXT);
COPY customers FROM 'customers.out' (HEADER);
COPY (SELECT DISTINCT customer FROM sales ANTI JOIN customers ON customer = code) TO 'new.out';
.shell psql -X -q -v ON_ERROR_STOP=1 -f add.sql
COPY customers FROM 'added.out' (HEADER);
COPY (SELECT sale, customer_key, coalesce(product_key, -1), store_key, sold_on, quantity, amount
      FROM sales s JOIN customers ON customer = code LEFT JOIN read_csv('products.out') USING (sku)
      ASOF JOIN read_csv('stores.out') v ON s.store = v.store AND sold_on >= valid_from) TO '/dev/stdout' (HEADER, USE_TMP_FILE false);
SQL
}

# Puts the star schema back as it was, with so many customers.
reset_star() {
  sql -c 'DROP TABLE IF EXISTS fact' \
    -c 'CREATE TABLE fact (sale bigint, customer_key int, product_key int, store_key int, sold_on date, quantity int, amount numeric(12, 2))' \
    -c 'TRUNCATE customer, audit RESTART IDENTITY' -c 'ALTER TABLE customer DROP CONSTRAINT IF EXISTS code_key' \
    -c "INSERT INTO customer (code, name) SELECT 'C' || lpad(i::text, 8, '0'), 'Customer ' || i FROM generate_series(0, $1 - 1) i" \
    -c 'ALTER TABLE customer ADD CONSTRAINT code_key UNIQUE (code)' -c 'VACUUM ANALYZE customer' -c CHECKPOINT
}

constrain_star() {
  sql -c 'ALTER TABLE fact ADD fact_key bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, ADD FOREIGN KEY (customer_key) REFERENCES customer,
            ADD FOREIGN KEY (product_key) REFERENCES product, ADD FOREIGN KEY (store_key) REFERENCES store' -c 'CREATE INDEX ON fact (sold_on)'
}

add_loader() {
  [[ -n $(sql -c "SELECT 1 FROM pg_roles WHERE rolname = 'loader'") ]] || sql -c 'CREATE ROLE loader LOGIN'
  sql -c 'GRANT ALL ON ALL TABLES IN SCHEMA public TO loader'
}

star_digest() {
  sql_digest 'SELECT sale, code, product_key, store_key, sold_on, quantity, amount FROM fact JOIN customer USING (customer_key)'
  sql -c 'SELECT count(*) FROM customer' -c 'SELECT row_count FROM audit'
}

# One side of a feature of the Java API, on the runner that RUNNER names.
api() { $JAVA_TEST dev.keyway.benchmark.ApiJob "$@" >checksum; }

# The table that the Java API asks, with so many clients.
reset_clients() {
  sql -c 'DROP TABLE IF EXISTS client' -c "CREATE TABLE client (code text PRIMARY KEY, name text NOT NULL DEFAULT 'New')" \
    -c "INSERT INTO client SELECT 'C' || i, 'Client ' || i FROM generate_series(0, $1 - 1) i" -c 'VACUUM ANALYZE client'
}

kafka() { KEYWAY_KAFKA_DIR=$PWD/kafka "$ROOT/scripts/kafka-broker" "$@"; }

# A program of the stream workloads, with the jars of one side.
stream() {
  BROKERS=127.0.0.1:${KEYWAY_KAFKA_PORT:-9092} JDBC_URL="jdbc:postgresql://$PGHOST:$PGPORT/$PGDATABASE?user=$PGUSER" \
    java "@$ROOT/src/main/dist/jvm.options" -Xmx1g -Dorg.slf4j.simpleLogger.defaultLogLevel=error -cp "stream:stream/$1/*" "${@:2}"
}
