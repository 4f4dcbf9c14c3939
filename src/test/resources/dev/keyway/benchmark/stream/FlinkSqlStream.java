import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.GlobalConfiguration;
import org.apache.flink.table.api.TableEnvironment;

/** The same lookup as Flink SQL's JDBC lookup join, whose cache has room for every key. */
public final class FlinkSqlStream {
  private FlinkSqlStream() {}

  public static void main(String[] args) throws Exception {
    Configuration settings = GlobalConfiguration.loadConfiguration("stream");
    settings.setString("parallelism.default", "2");
    settings.setString("pipeline.object-reuse", "true");
    settings.setString("execution.checkpointing.interval", "10 s");
    TableEnvironment tables = TableEnvironment.create(settings);
    tables.executeSql(
        """
        CREATE TABLE events (sale BIGINT, code STRING, seen AS PROCTIME()) WITH (
          'connector' = 'kafka', 'topic' = 'events', 'properties.bootstrap.servers' = '%s', 'format' = 'json',
          'scan.startup.mode' = 'earliest-offset', 'scan.bounded.mode' = 'latest-offset')
        """
            .formatted(System.getenv("BROKERS")));
    tables.executeSql(
        """
        CREATE TABLE client (code STRING, name STRING, PRIMARY KEY (code) NOT ENFORCED) WITH (
          'connector' = 'jdbc', 'url' = '%s', 'table-name' = 'client', 'lookup.cache' = 'PARTIAL',
          'lookup.partial-cache.max-rows' = '1100000', 'lookup.partial-cache.expire-after-write' = '5 min')
        """
            .formatted(System.getenv("JDBC_URL")));
    tables.executeSql(
        """
        CREATE TABLE facts (sale BIGINT, name STRING) WITH (
          'connector' = 'filesystem', 'path' = 'parts', 'format' = 'csv', 'csv.disable-quote-character' = 'true')
        """);
    tables
        .executeSql(
            """
            INSERT INTO facts SELECT sale, name
            FROM events LEFT JOIN client FOR SYSTEM_TIME AS OF seen ON events.code = client.code
            """)
        .await();
    Runtime.getRuntime().halt(0);
  }
}
