package dev.keyway.run;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsInAnyOrder;

import dev.keyway.testing.BeamPython;
import dev.keyway.testing.LoopbackFlink;
import dev.keyway.testing.Postgres;
import dev.keyway.testing.ScratchDatabase;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Builds and runs the examples that are Beam programs. */
class BeamExamplesIT {
  @TempDir Path folder;

  @Test
  void theJavaLoadAddsEachCustomerOnceOnBothRunners() throws Exception {
    ExampleProject project = new ExampleProject("beam-java", folder);
    for (List<String> runner :
        List.of(List.of("--runner=DirectRunner"), LoopbackFlink.arguments(folder))) {
      ScratchDatabase db = Postgres.newDatabase().run(project.read("setup.sql"));
      db.run("INSERT INTO fact_sale VALUES (1, 2, 0)");
      List<String> arguments = new ArrayList<>(runner);
      arguments.addAll(List.of("--url=" + db.url(), "--user=postgres"));

      project.start("example.LoadSales", arguments).outcome().succeeded();

      assertThat(
          db.rows("SELECT customer_name FROM dim_customer WHERE is_inferred"),
          containsInAnyOrder("Fjällräv & Söner", "青空商店"));
      assertThat(
          db.rows(
              "SELECT sale_no, customer_name, amount FROM fact_sale JOIN dim_customer USING (customer_key) ORDER BY 1"),
          contains(
              "1,Harbour Books,18.50",
              "2,Café Zoë,7.20",
              "3,Fjällräv & Söner,12.00",
              "4,青空商店,64.00",
              "5,null,3.10",
              "6,Fjällräv & Söner,10.00"));
    }
  }

  @Test
  void beamYamlLooksUpInATableAndInOtherRows() throws Exception {
    Path python = BeamPython.program();
    new ExampleProject("beam-yaml", folder).run(python.toString(), "run.py", "pipeline.yaml");

    assertThat(
        Files.readAllLines(folder.resolve("work/known.jsonl-00000-of-00001")),
        containsInAnyOrder(
            """
            {"sale_no":1,"customer_name":"Harbour Books","sku":"B-1","customer_key":1,"product":"Bookend"}
            {"sale_no":2,"customer_name":"Quay Cycles","sku":"t-7","customer_key":2,"product":"Tent"}
            {"sale_no":3,"customer_name":"Quay Cycles","sku":"B-1","customer_key":2,"product":"Bookend"}
            """
                .split("\n")));
    assertThat(
        Files.readAllLines(folder.resolve("work/unknown.jsonl-00000-of-00001")),
        contains(
            "{\"sale_no\":4,\"customer_name\":\"Harbour Books\",\"sku\":\"X-0\",\"customer_key\":1}"));
  }
}
