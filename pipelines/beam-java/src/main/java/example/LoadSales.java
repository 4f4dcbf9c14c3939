package example;

import dev.keyway.transforms.JdbcConnection;
import dev.keyway.transforms.Lookup;
import dev.keyway.transforms.Missing;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.io.jdbc.JdbcIO;
import org.apache.beam.sdk.options.Default;
import org.apache.beam.sdk.options.Description;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.options.PipelineOptionsFactory;
import org.apache.beam.sdk.options.Validation;
import org.apache.beam.sdk.options.ValueProvider.NestedValueProvider;
import org.apache.beam.sdk.options.ValueProvider.StaticValueProvider;
import org.apache.beam.sdk.values.Row;

/** Loads staged sales into the fact table, and adds each customer that the dimension lacks. */
public final class LoadSales {
  /** JdbcIO commits batch by batch, so the statement must be safe to repeat. */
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
  }

  private LoadSales() {}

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
            JdbcIO.readRows()
                .withDataSourceConfiguration(source)
                .withQuery("SELECT sale_no, customer_name, amount FROM stage_sale"))
        .apply(
            "find customers",
            Lookup.in(warehouse.table("dim_customer"))
                .withKey("customer_name")
                .withTake("customer_key")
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
