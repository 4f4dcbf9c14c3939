package dev.keyway.ssis;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.allOf;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.not;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.keyway.ssis.TestFlow.Port;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ImporterTest extends ImportFixture {
  private Port lookUpAndLoad(TestFlow flow) {
    Port sales = flow.source("Sales", "select * from [dbo].[sale]", "id:i4", "code");
    return flow.lookup(sales, "Product", "select * from [dbo].[Product List]", "code", "key:i4");
  }

  private Path simplePackage() throws Exception {
    TestFlow flow = source.flow("Load");
    flow.destination(lookUpAndLoad(flow), "fact", "id", "key");
    return source.save(folder.resolve("nightly.dtsx"));
  }

  @Test
  void writesAPipelineAConnectionsFileAndAReport() throws Exception {
    Path file = simplePackage();
    String said = keyway(0, "import", file.toString(), "--out", out().toString());
    assertThat(
        text("nightly.yaml"),
        is(
            """
            description: Load, imported from nightly.dtsx.

            include: connections.yaml

            references:
              product_list:
                connection: dw
                table: dbo.[Product List]

            steps:
              - name: sales
                read: {connection: dw, table: dbo.sale}
              - name: product
                lookup:
                  from: product_list
                  match: code
                  take: key
                  multiple: first
                  nulls: match
              - name: load_fact
                write:
                  connection: dw
                  table: fact
                  columns: {id: id, key: key}
                  on_insert: {'*': DEFAULT}
            """));
    assertThat(
        text("connections.yaml"),
        is(
            "connections:\n  dw:\n    url: jdbc:sqlserver://localhost;databaseName=Dw;integratedSecurity=true\n"));
    JsonNode flow = new ObjectMapper().readTree(text("import.json")).get("flows").get(0);
    assertThat(
        Stream.of("package", "name", "pipeline", "lookups", "unsupported")
            .map(key -> flow.get(key).toString().replace("\"", ""))
            .toList(),
        contains(file.toString(), "Load", "nightly.yaml", "1", "[]"));
    assertThat(
        said,
        containsString(
            "- SSIS counts trailing spaces when it compares text; Keyway does not.\n    in nightly.yaml\n"));
    assertThat(said, containsString("1 of 1 data flow converted whole, from 1 package.\n"));
  }

  @Test
  void aComponentThatDoesNotConvertIsNamedAndStopsTheRun() throws Exception {
    TestFlow flow = source.flow("Load");
    Port found = lookUpAndLoad(flow);
    Tag script =
        flow.component("ManagedComponentHost", "Hash", "")
            .with("UserComponentTypeName", "Microsoft.ScriptComponentHost");
    flow.input(script, found);
    Port hashed = TestFlow.outputs(script, found.columns, "Output");
    TestFlow.gives(hashed, "hash:bytes:16");
    flow.destination(hashed, "fact", "id", "hash");
    String reason = "Script Component \"Hash\": port it to nightly/scripts/HashScript.java.";
    assertThat(importPackage().flows().get(0).unsupported(), contains(reason));
    assertThat(run(2), containsString(reason));
  }

  @Test
  void noPasswordIsCopied() throws Exception {
    source.manager(
        "dw",
        "OLEDB",
        "Provider=MSOLEDBSQL;Data Source=tcp:db1,1444;User ID=etl;Password='hunter2;x';Initial Catalog=Dw");
    source.variable("Login", 8, "uid=etl;pwd=hunter2");
    source.variable("ApiPassword", 8, "hunter2");
    source.variable("Statement", 8, "ALTER LOGIN etl WITH PASSWORD = 'hunter2'");
    TestPackage.sql(source.root, "Bound", "EXEC fetch ?, ?", "User::Login", "User::ApiPassword");
    TestPackage.sql(
        source.root,
        "Linked",
        "SELECT * FROM OPENROWSET('SQLNCLI', 'Server=x;PWD=hunter2', 'SELECT 1')");
    TestPackage.expression(
        TestPackage.sql(source.root, "Built", ""), "SqlStatementSource", "@[User::Statement]");
    String said = keyway(0, "import", simplePackage().toString(), "--out", out().toString());
    assertThat(
        said,
        containsString(
            "Execute SQL Task \"Linked\": it spells out a password, which is never copied."));
    assertThat(said, not(containsString("hunter2")));
    try (Stream<Path> files = Files.walk(out())) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        assertThat(Files.readString(file), not(containsString("hunter2")));
      }
    }
    assertThat(text("nightly/params.yaml"), containsString("${env.API_PASSWORD}"));
    assertThat(
        text("connections.yaml"),
        containsString(
            "url: jdbc:sqlserver://db1:1444;databaseName=Dw\n    user: etl\n    password: ${env.DW_PASSWORD}\n"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
    OLEDB | Provider=SQLNCLI11.1;Data Source=db1\\SALES;Auto Translate=False | db1\\SALES | SQL Server Browser
    OLEDB | Provider=SQLOLEDB;Data Source=db1;Initial Catalog="a;b" | db1;databaseName={a;b} | did not ask for encryption
    OLEDB | Provider=MSOLEDBSQL;Data Source=db1;Use Encryption for Data=False | db1;encrypt=false | turns encryption off
    OLEDB | Provider=MSOLEDBSQL19;Data Source=db1;Application Intent=ReadOnly;Current Language=Deutsch | db1;applicationIntent=ReadOnly | "currentlanguage" has no JDBC equivalent
    ODBC | Driver={ODBC Driver 18 for SQL Server};Server=db1;Encrypt=yes;TrustServerCertificate=yes;Trusted_Connection=yes;PWD={a;hunter2=b} | db1;encrypt=true;integratedSecurity=true;trustServerCertificate=true | authenticationScheme=NTLM
    ADO.NET:System.Data.SqlClient.SqlConnection | Data Source=db1;Encrypt=Strict;Authentication=Active Directory Default;Connect Timeout=60 | db1;authentication=ActiveDirectoryDefault;encrypt=Strict;loginTimeout=60 | azure-identity
    """)
  void aConnectionKeepsItsSettingsAndTheRestIsNoted(
      String kind, String settings, String url, String note) throws Exception {
    source.manager("dw", kind, settings);
    String said = keyway(0, "import", simplePackage().toString(), "--out", out().toString());
    assertThat(text("connections.yaml"), containsString("jdbc:sqlserver://" + url));
    assertThat(said, allOf(containsString(note), not(containsString("hunter2"))));
  }

  @Test
  void aConnectionThatWasKeptOpenIsNoted() throws Exception {
    TestPackage.settings(source.manager("dw", "OLEDB", "Provider=SQLOLEDB;Data Source=."))
        .set("DTS:Retain", "True");
    assertThat(
        keyway(0, "import", simplePackage().toString(), "--out", out().toString()),
        containsString("The connection dw was kept open between tasks."));
  }

  @Test
  void packagesThatCannotBeReadAreReportedAndTheOthersGoOn() throws Exception {
    simplePackage();
    Files.writeString(folder.resolve("cut.dtsx"), "<DTS:Executable>\n<DTS:Executables>");
    Files.writeString(folder.resolve("deep.dtsx"), "<a>".repeat(100_000));
    Files.writeString(
        folder.resolve("entity.dtsx"),
        "<!DOCTYPE a [<!ENTITY e SYSTEM \"nightly.dtsx\">]><DTS:Executable>&e;</DTS:Executable>");
    Files.writeString(
        folder.resolve("locked.dtsx"), "<EncryptedData><CipherData/></EncryptedData>");
    Files.writeString(folder.resolve("other.dtsx"), "<html/>");
    String said =
        keyway(
            1,
            "import",
            folder.toString(),
            folder.resolve("absent.dtsx").toString(),
            "--out",
            out().toString());
    assertThat(
        said.lines()
            .filter(line -> line.startsWith("Cannot import"))
            .map(line -> line.replace(folder + "/", ""))
            .toList(),
        contains(
            "Cannot import cut.dtsx. It is damaged: the XML is not well formed at line 2.",
            "Cannot import deep.dtsx. It cannot be read: its elements nest more than 200 deep.",
            "Cannot import entity.dtsx. It has a DOCTYPE, which SSIS never writes and the import does not read.",
            "Cannot import locked.dtsx. It is encrypted. Save it with the protection level DontSaveSensitive, and import it again.",
            "Cannot import other.dtsx. It is not an SSIS package.",
            "Cannot import absent.dtsx. There is no such file."));
    assertThat(text("nightly.yaml"), containsString("from: product_list"));
  }

  @Test
  void anEditedFileIsReplacedOnlyByForce() throws Exception {
    List<String> command = List.of("import", simplePackage().toString(), "--out", out().toString());
    keyway(0, command.toArray(String[]::new));
    keyway(0, command.toArray(String[]::new));
    Files.writeString(out().resolve("nightly.yaml"), "# mine\n");
    assertThat(
        keyway(2, command.toArray(String[]::new)),
        containsString(
            "exists with other content. Import into an empty folder, or pass --force to replace it."));
    assertThat(text("nightly.yaml"), is("# mine\n"));
    keyway(0, Stream.concat(command.stream(), Stream.of("--force")).toArray(String[]::new));
    assertThat(text("nightly.yaml"), containsString("steps:"));
  }

  @Test
  void readsTheProjectFilesBesideThePackage() throws Exception {
    Files.writeString(
        folder.resolve("Project.params"),
        """
        <SSIS:Parameters xmlns:SSIS="www.microsoft.com/SqlServer/SSIS">
          <SSIS:Parameter SSIS:Name="Year"><SSIS:Properties>
            <SSIS:Property SSIS:Name="Value">2024</SSIS:Property>
            <SSIS:Property SSIS:Name="DataType">9</SSIS:Property>
          </SSIS:Properties></SSIS:Parameter>
        </SSIS:Parameters>
        """);
    Files.writeString(
        folder.resolve("Books.conmgr"),
        """
        <DTS:ConnectionManager DTS:ObjectName="Books" DTS:CreationName="EXCEL">
          <DTS:ObjectData><DTS:ConnectionManager DTS:ConnectionString=
            "Data Source=D:\\in\\books.xlsx;Extended Properties=&quot;Excel 12.0;HDR=YES&quot;;"/>
          </DTS:ObjectData>
        </DTS:ConnectionManager>
        """);
    TestFlow flow = source.flow("Load");
    Tag excel =
        flow.component("ExcelSource", "Books", "")
            .with("AccessMode", "0", "OpenRowset", "'All books$'");
    excel.item("connection", "connectionManagerRefId", "Project.ConnectionManagers[Books]");
    Port books =
        flow.derive(
            TestFlow.read(excel, "", "price:r8"), "Stamp", "", "year:i4=@[$Project::Year] + 1");
    Tag table =
        flow.component("ManagedComponentHost", "Shelf", "dw")
            .with(
                "UserComponentTypeName",
                "Microsoft.ADONETDestination",
                "TableOrViewName",
                "\"dbo\".\"shelf\"");
    TestFlow.map(flow.input(table, books), books, "price:r8", "year:i4");
    importWhole();
    assertThat(
        text("nightly.yaml"),
        containsString(
            """
            params:
              books:
                default: D:/in/books.xlsx
              year: {type: int, default: 2024}

            steps:
              - name: books
                read:
                  file: ${books}
                  sheet: All books
                  null_values: []
                  trim: false
                  types: {price: double}
              - name: stamp
                derive: {year: ':year + 1'}
              - name: shelf
                write:
                  connection: dw
                  table: dbo.shelf
                  columns: {price: price, year: year}
                  on_insert: {'*': DEFAULT}
            """));
  }

  @Test
  void formatSixNamesItsComponentsByGuid() throws Exception {
    TestFlow flow = source.flow("Load");
    Port copies =
        flow.multicast(
            flow.derive(
                flow.convert(lookUpAndLoad(flow), "", "key=text:wstr:9"),
                "Twice",
                "",
                "id=$id * 2"));
    flow.destination(
        flow.sort(flow.split(copies, "", "Some=$id > 1"), "Sort", "id:i4", "text"),
        "fact",
        "id",
        "text");
    flow.command(copies.other(1), "Log", "INSERT INTO seen VALUES (?)", "id");
    importWhole();
    String byName = text("nightly.yaml");
    Path file = folder.resolve("nightly.dtsx");
    Files.writeString(
        file,
        Files.readString(file)
            .replaceAll(
                "componentClassID=\"[^\"]*\"",
                "componentClassID=\"{0}\" contactInfo=\"Composant;Microsoft Corporation\"")
            .replace("Microsoft.Pipeline", "SSIS.Pipeline.3"));
    keyway(0, "import", file.toString(), "--out", out().toString(), "--force");
    assertThat(text("nightly.yaml"), is(byName));
  }

  @Test
  void formatTwoKeepsSettingsInElementsAndNumbersItsColumns() throws Exception {
    execute(
        "CREATE TABLE sale (id INT); INSERT INTO sale VALUES (1), (2); CREATE TABLE known (id INT); INSERT INTO known VALUES (1); CREATE TABLE fact (id INT); INSERT INTO fact VALUES (0)");
    Files.copy(Path.of("src/test/resources/ssis/format-2.dtsx"), folder.resolve("old.dtsx"));
    keyway(0, "import", folder.resolve("old.dtsx").toString(), "--out", out().toString());
    pointAtDatabase();
    keyway(0, "run", out().resolve("old.yaml").toString());
    assertThat(rows("fact"), is("102"));
  }
}
