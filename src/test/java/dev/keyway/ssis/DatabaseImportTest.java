package dev.keyway.ssis;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.hasItem;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.not;

import dev.keyway.ssis.TestFlow.Port;
import java.nio.file.Files;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An imported package meets its databases as SSIS did. */
class DatabaseImportTest extends ImportFixture {
  private static final String SALES = "select id, note from sale";

  @BeforeEach
  void createSales() {
    execute(
        "CREATE TABLE sale (id INT, note VARCHAR(9)); INSERT INTO sale VALUES (1, 'a'), (2, 'b')");
  }

  private static Port sales(TestFlow flow, String sql) {
    return flow.source("Sales", sql, "id:i4", "note:wstr:9");
  }

  @Test
  void onlyMappedColumnsAreFilledWhateverTheTableHasGainedOrLost() throws Exception {
    execute("CREATE TABLE fact (id INT, note VARCHAR(9) DEFAULT 'none', added INT)");
    TestFlow flow = source.flow("Load");
    flow.destination(sales(flow, SALES), "fact", "id", "=dropped");
    importAndRun();
    assertThat(rows("fact"), is("1:none:null 2:none:null"));
  }

  @Test
  void aMappedColumnThatTheTableHasLostIsRefused() throws Exception {
    execute("CREATE TABLE fact (id INT, remark VARCHAR(9))");
    TestFlow flow = source.flow("Load");
    flow.destination(sales(flow, SALES), "fact", "id", "note");
    importWhole();
    assertThat(run(2), containsString("no column \"note\""));
  }

  @Test
  void sqlOnAnotherConnectionSeesWhatTheFlowBeforeItWrote() throws Exception {
    execute("CREATE TABLE staged (id INT); CREATE TABLE fact (id INT, counted INT)");
    source.variable("Rows", 3, "0");
    source.manager("other", "OLEDB", "Data Source=.;Initial Catalog=Other;Provider=SQLNCLI11.1");
    TestFlow flow = source.flow("Stage");
    flow.destination(flow.count(sales(flow, SALES), "User::Rows"), "staged", "id");
    Tag merge =
        TestPackage.sql(
            source.root, "Merge", "INSERT INTO fact SELECT id, ? FROM staged", "User::Rows");
    merge.child("DTS:ObjectData").child("SQLTask:SqlTaskData").set("SQLTask:Connection", "{other}");
    TestPackage.inTurn(source.root, flow.task, merge);
    importWhole();
    String dw = text("connections.yaml").stripTrailing();
    String other = dw.replace("connections:", "").replace("dw:", "other:") + ";LOCK_TIMEOUT=900";
    Files.writeString(out().resolve("connections.yaml"), dw + other);
    run(0);
    assertThat(rows("fact"), is("1:2 2:2"));
  }

  @Test
  void sqlSeesTheFileThatTheFlowBeforeItWrote() throws Exception {
    execute("CREATE TABLE fact (id INT)");
    String file = folder.resolve("export.csv").toString();
    source.flatFile("export", file, "id");
    TestFlow flow = source.flow("Export");
    Port sales = sales(flow, SALES);
    Tag destination =
        flow.component("FlatFileDestination", "Write", "export").with("Overwrite", "true");
    TestFlow.map(flow.input(destination, sales), sales, "id");
    String load = "INSERT INTO fact SELECT * FROM CSVREAD('" + file + "')";
    TestPackage.inTurn(source.root, flow.task, TestPackage.sql(source.root, "Bulk", load));
    importAndRun();
    assertThat(rows("fact"), is("1 2"));
  }

  @Test
  void aSourceBindsAPackageParameter() throws Exception {
    execute("CREATE TABLE fact (id INT)");
    source
        .root
        .item("DTS:PackageParameter", "DTS:ObjectName", "Since", "DTS:DataType", "3")
        .set("DTS:DTSID", "{0A1B2C3D-F00F-4000-8000-000000000001}", "DTS:ParameterValue", "0");
    TestFlow flow = source.flow("Load");
    flow.destination(
        sales(flow, SALES + " where id > ?")
            .with("ParameterMapping", "\"0\",{0A1B2C3D-0FF0-4000-8000-000000000001};"),
        "fact",
        "id");
    importAndRun("-p", "since=1");
    assertThat(rows("fact"), is("2"));
  }

  @ParameterizedTest
  @ValueSource(chars = {0xA0, 0x2003, 0x200B, 0x3000})
  void anUnusualSpaceInSqlBecomesAPlainOneOutsideQuotes(char space) throws Exception {
    TestFlow flow = source.flow("Load");
    String sql = "select id, 'a_b' note from sale order by id_desc";
    flow.destination(sales(flow, sql.replace('_', space)), "fact", "id");
    importWhole();
    assertThat(text("nightly.yaml"), containsString("b' note from sale order by id desc"));
    assertThat(text("nightly.yaml"), not(containsString("'a b'")));
  }

  @Test
  void aConnectionThatALoopChangesIsMarked() throws Exception {
    source.variable("Name", 8, "first");
    source
        .variable("Catalog", 8, "")
        .set("DTS:EvaluateAsExpression", "True", "DTS:Expression", "\"shop_\" + @Name");
    TestPackage.expression(
        source.root.child("DTS:ConnectionManagers").children().get(0),
        "InitialCatalog",
        "@[User::Catalog]");
    TestFlow flow =
        new TestFlow(TestPackage.fileLoop(source.root, "in", "*.csv", 2, "User::Name"), "Load");
    sales(flow, SALES);
    assertThat(
        importPackage().flows().get(0).unsupported(),
        hasItem(containsString("the connection \"dw\" may lead to another database in each pass")));
  }
}
