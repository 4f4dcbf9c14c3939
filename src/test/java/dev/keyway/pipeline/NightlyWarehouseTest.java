package dev.keyway.pipeline;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.hasItem;
import static org.hamcrest.Matchers.matchesRegex;

import dev.keyway.jdbc.AnyDatabase;
import dev.keyway.testing.Postgres;
import dev.keyway.testing.Sandbox;
import dev.keyway.testing.ScratchDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Runs the example's nights in a copy of its folder. */
class NightlyWarehouseTest {
  private static final Path EXAMPLE = Path.of("pipelines", "nightly-warehouse");
  private static final String CUSTOMERS =
      "SELECT customer_key, customer_code, name, city, valid_from, valid_to, CAST(is_current AS INT), CAST(is_inferred AS INT) FROM dim_customer ORDER BY 1";

  @TempDir Path folder;
  @RegisterExtension final AnyDatabase any = new AnyDatabase();
  private Sandbox sandbox;

  @BeforeEach
  void copyTheExample() throws IOException {
    sandbox = new Sandbox(folder);
    try (Stream<Path> files = Files.walk(EXAMPLE)) {
      for (Path file :
          files
              .filter(Files::isRegularFile)
              .filter(file -> !file.startsWith(EXAMPLE.resolve("work")))
              .toList()) {
        sandbox.write(EXAMPLE.relativize(file).toString(), Files.readString(file));
      }
    }
  }

  @Test
  void runsOnH2WithTheDevParameters() {
    ScratchDatabase warehouse =
        new ScratchDatabase(
            "jdbc:h2:" + folder.resolve("work/dev/warehouse") + ";DATABASE_TO_LOWER=TRUE");
    runTheNights(warehouse, "work/dev/", "--params=" + sandbox.path("params/dev.yaml"));
  }

  @Test
  void runsOnPostgres() {
    ScratchDatabase warehouse = Postgres.newDatabase();
    runTheNights(warehouse, "work/", "-purl=" + warehouse.url());
  }

  @Test
  @EnabledIfEnvironmentVariable(named = "KEYWAY_TEST_URL", matches = "jdbc:sqlserver:.+")
  void runsOnSqlServer() {
    ScratchDatabase warehouse = any.open();
    sandbox.write("server.yaml", "url: '" + warehouse.url() + "'\nsetup: setup-sqlserver.sql\n");
    runTheNights(warehouse, "work/", "--params=" + sandbox.path("server.yaml"));
  }

  private Sandbox.Outcome night(int day, String option) {
    return sandbox.keyway("run", "pipeline.yaml", "-p", "day=2024-03-0" + day, option);
  }

  private void runTheNights(ScratchDatabase warehouse, String outbox, String option) {
    night(1, option).succeeded();
    assertThat(warehouse.rows(CUSTOMERS), hasItem("3,C3,null,null,1900-01-01,null,1,1"));
    night(2, option).succeeded();
    night(3, option).succeeded();
    night(2, option).succeeded();
    sandbox.write("data/2024-03-03/products.csv", "sku,name,price\n");
    String refusal =
        "the input is empty, and deletes: close would close every member of dim_product; set allow_empty: true if that is meant";
    assertThat(night(3, option).failedWith(1), containsString(refusal));

    assertThat(
        warehouse.rows(CUSTOMERS),
        contains(
            "1,C1,Harbour Books,Oslo,1900-01-01,2024-03-02,0,0",
            "2,C2,Café Zoë,Lyon,1900-01-01,null,1,0",
            "3,C3,Quay Hostel,Porto,1900-01-01,null,1,0",
            "4,C1,Harbour Books,Bergen,2024-03-02,null,1,0"));
    assertThat(
        warehouse.rows("SELECT * FROM dim_product ORDER BY 1"),
        contains(
            "1,KET,Kettle,30.00,2024-03-01,2024-03-02",
            "2,MUG,Mug,6.50,2024-03-01,2024-03-02",
            "3,POT,Teapot,18.00,2024-03-01,null",
            "4,KET,Kettle,32.00,2024-03-02,null"));
    assertThat(
        warehouse.rows(
            "SELECT sale_no, sold_on, customer_key, product_key, quantity, run_id FROM fact_sale ORDER BY 1"),
        contains(
            "1,2024-03-01,1,1,1,1",
            "2,2024-03-01,2,3,2,2",
            "3,2024-03-01,3,2,12,1",
            "5,2024-03-02,4,4,2,2",
            "6,2024-03-03,3,3,1,3"));
    assertThat(
        warehouse.rows("SELECT * FROM etl_watermark"),
        contains(matchesRegex("sales,2024-03-03 12:10:00(\\.0)?")));
    assertThat(
        warehouse.rows(
            "SELECT business_day, status, loaded, rejected, rekeyed FROM etl_run ORDER BY run_id"),
        contains(
            "2024-03-01,succeeded,2,1,0",
            "2024-03-02,succeeded,2,1,0",
            "2024-03-03,succeeded,1,0,1",
            "2024-03-02,succeeded,0,0,0",
            "2024-03-03,failed,null,null,null"));
    assertThat(
        warehouse.rows("SELECT message FROM etl_run WHERE status = 'failed'"),
        contains(containsString(refusal)));
    assertThat(
        sandbox.rows(outbox + "rejected-1.csv"),
        contains(
            "2,2024-03-01,C2,POT,two,2024-03-01T11:40:00,\"column \"\"quantity\"\": \"\"two\"\" is not a number\""));
    assertThat(
        sandbox.rows(outbox + "rejected-2.csv"),
        contains("4,2024-03-02,C2,MUG,4,2024-03-02T10:20:00,no such product on that day"));
  }
}
