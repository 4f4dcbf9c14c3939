package example;

import dev.keyway.transforms.JdbcConnection;
import dev.keyway.transforms.Lookup;
import dev.keyway.transforms.Missing;
import java.util.Map;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.io.jdbc.JdbcIO;
import org.apache.beam.sdk.io.kafka.KafkaIO;
import org.apache.beam.sdk.options.Default;
import org.apache.beam.sdk.options.Description;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.options.PipelineOptionsFactory;
import org.apache.beam.sdk.options.Validation;
import org.apache.beam.sdk.options.ValueProvider.NestedValueProvider;
import org.apache.beam.sdk.options.ValueProvider.StaticValueProvider;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.transforms.JsonToRow;
import org.apache.beam.sdk.transforms.Values;
import org.apache.beam.sdk.values.Row;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.joda.time.Duration;

/** Loads sales from Kafka into the fact table, and adds each customer that the dimension lacks. */
public final class StreamSales {
  private static final Schema SALE =
      Schema.builder()
          .addInt32Field("sale_no")
          .addNullableStringField("customer_name")
          .addDecimalField("amount")
          .build();

  /** Events are read again after a restart, so the statement must be safe to repeat. */
  private static final String UPSERT =
      """
      INSERT INTO fact_sale (sale_no, customer_key, amount) VALUES (?, ?, ?)
      ON CONFLICT (sale_no) DO UPDATE SET customer_key = excluded.customer_key, amount = excluded.amount
      """;

  /** The options of the command line, beside those of the runner. */
  public interface Options extends PipelineOptions {
    @Description("The warehouse's JDBC URL. Its password is in the variable DW_PASSWORD.")
    @Validation.Required
    String getUrl();

    void setUrl(String url);

    @Description("The warehouse's user.")
    @Default.String("loader")
    String getUser();

    void setUser(String user);

    @Description("Kafka's bootstrap servers.")
    @Default.String("127.0.0.1:9092")
    String getBrokers();

    void setBrokers(String brokers);

    @Description("The topic of the sales, each a JSON object.")
    @Default.String("sales")
    String getTopic();

    void setTopic(String topic);

    @Description("How many seconds a sale waits for its customer, before one is inferred.")
    @Default.Integer(30)
    int getWaitSeconds();

    void setWaitSeconds(int seconds);
  }

  private StreamSales() {}

  public static void main(String[] args) {
    Options options = PipelineOptionsFactory.fromArgs(args).withValidation().as(Options.class);
    // Both read the password on each worker, which keeps it out of the job graph.
    JdbcIO.DataSourceConfiguration source =
        JdbcIO.DataSourceConfiguration.create("org.postgresql.Driver", options.getUrl())
            .withUsername(options.getUser())
            .withPassword(
                NestedValueProvider.of(StaticValueProvider.of("DW_PASSWORD"), System::getenv));
    JdbcConnection warehouse =
        JdbcConnection.to(options.getUrl())
            .withUser(options.getUser())
            .withPassword("${env.DW_PASSWORD}");

    Pipeline pipeline = Pipeline.create(options);
    pipeline
        .apply(
            "read sales",
            KafkaIO.<String, String>read()
                .withBootstrapServers(options.getBrokers())
                .withTopic(options.getTopic())
                .withKeyDeserializer(StringDeserializer.class)
                .withValueDeserializer(StringDeserializer.class)
                .withConsumerConfigUpdates(Map.of("auto.offset.reset", "earliest"))
                .withoutMetadata())
        .apply(Values.create())
        .apply("parse sales", JsonToRow.withSchema(SALE))
        .apply(
            "find customers",
            Lookup.in(warehouse.table("dim_customer"))
                .withKey("customer_name")
                .withTake("customer_key")
                .withRefresh(Duration.standardMinutes(1))
                .withMissingWait(Duration.standardSeconds(options.getWaitSeconds()))
                .withMissing(Missing.INSERT)
                .withInsertValue("is_inferred", "TRUE")
                .withDefault("customer_key", -1))
        .matched()
        .apply(
            "write facts",
            JdbcIO.<Row>write()
                .withDataSourceConfiguration(source)
                .withStatement(UPSERT)
                .withPreparedStatementSetter(
                    (sale, statement) -> {
                      statement.setInt(1, sale.getInt32("sale_no"));
                      statement.setLong(2, sale.getInt64("customer_key"));
                      statement.setBigDecimal(3, sale.getDecimal("amount"));
                    }));
    pipeline.run().waitUntilFinish();
  }
}
