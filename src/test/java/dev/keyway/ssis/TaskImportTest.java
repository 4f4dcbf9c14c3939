package dev.keyway.ssis;

import static dev.keyway.ssis.TestPackage.expression;
import static dev.keyway.ssis.TestPackage.inTurn;
import static dev.keyway.ssis.TestPackage.sql;
import static dev.keyway.ssis.TestPackage.task;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.not;
import static org.hamcrest.Matchers.stringContainsInOrder;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The tasks that work on files, run programs and send mail. */
class TaskImportTest extends ImportFixture {
  private final Tag root = source.root;

  private static Tag with(Tag task, String data, String... settings) {
    task.add("DTS:ObjectData").add(data, settings);
    return task;
  }

  private static Tag fileTask(Tag container, String operation, String from, String to) {
    return with(
        task(container, "Microsoft.FileSystemTask", operation),
        "FileSystemData",
        "TaskOperationType",
        operation,
        "TaskSourcePath",
        from,
        "TaskIsSourceVariable",
        "True",
        "TaskDestinationPath",
        to,
        "TaskIsDestinationVariable",
        "True");
  }

  private void create(String... names) throws IOException {
    for (String name : names) {
      Path file = folder.resolve("data/" + name);
      Files.createDirectories(file.getParent());
      Files.writeString(file, name);
    }
  }

  private String path(String name) {
    return folder.resolve("data/" + name).toString();
  }

  private List<String> files() throws IOException {
    Path data = folder.resolve("data");
    try (Stream<Path> all = Files.walk(data)) {
      return all.filter(Files::isRegularFile)
          .map(file -> data.relativize(file).toString())
          .sorted()
          .toList();
    }
  }

  @Test
  void filesAreCopiedMovedAndDeleted() throws Exception {
    create("a.csv", "b.csv", "old/c.csv", "old/deep/d.csv");
    for (String name : List.of("a.csv", "b.csv", "old", "copies", "done.v2")) {
      source.variable(name.replace(".", ""), 8, path(name));
    }
    inTurn(
        root,
        fileTask(root, "CreateDirectory", "User::copies", ""),
        fileTask(root, "CopyFile", "User::acsv", "User::copies"),
        fileTask(root, "MoveFile", "User::bcsv", "User::donev2"),
        fileTask(root, "DeleteFile", "User::acsv", ""),
        fileTask(root, "DeleteDirectoryContent", "User::old", ""));
    importAndRun();
    assertThat(files(), contains("copies/a.csv", "done.v2/b.csv"));
  }

  @Test
  void aLoopSearchesSubfoldersAndRenamesEachFileToAComputedName() throws Exception {
    create("in/a.csv", "in/x/y/b.CSV", "in/x/c.txt");
    source.variable("File", 8, "");
    source
        .variable("Target", 8, "")
        .set(
            "DTS:EvaluateAsExpression",
            "True",
            "DTS:Expression",
            "\"" + path("done") + "\\\\\" + UPPER(RIGHT(@[User::File], 5))");
    Tag loop = TestPackage.fileLoop(root, path("in"), "*.csv", 0, "User::File");
    loop.child("DTS:ForEachEnumerator")
        .child("DTS:ObjectData")
        .child("ForEachFileEnumeratorProperties")
        .add("FEFEProperty", "Recurse", "-1");
    fileTask(loop, "RenameFile", "User::File", "User::Target");
    importAndRun();
    assertThat(files(), contains("done/A.CSV", "done/B.CSV", "in/x/c.txt"));
    run(0);
    assertThat(run(2, "-p", "folder=" + path("absent")), containsString("there is no folder"));
  }

  @Test
  void aDataFlowReadsAComputedPath() throws Exception {
    execute("CREATE TABLE fact (id INT)");
    Files.writeString(folder.resolve("day08.csv"), "id\n7\n");
    source.variable("Day", 3, "7");
    expression(
        source.flatFile("in", "C:\\day.csv", "id"),
        "ConnectionString",
        "\"" + folder + "\\\\day\" + RIGHT(\"0\" + (DT_WSTR, 2) (@Day + 1), 2) + \".csv\"");
    TestFlow flow = source.flow("Load");
    flow.destination(flow.flatFile("in", "", "id:i4"), "fact", "id");
    importAndRun();
    keyway(0, "check", out().resolve("nightly.yaml").toString());
    assertThat(rows("fact"), is("7"));
  }

  @Test
  void aProgramGetsItsArguments() throws Exception {
    create("a b.csv");
    source.variable("Target", 8, path("c d.csv"));
    expression(
        with(
            task(root, "Microsoft.ExecuteProcess", "Copy"),
            "ExecuteProcessData",
            "Executable",
            "cp",
            "WorkingDirectory",
            path("")),
        "Arguments",
        "\"-p \\\"a b.csv\\\" \\\"\" + @Target + \"\\\"\"");
    importAndRun();
    assertThat(files(), contains("a b.csv", "c d.csv"));
  }

  @ParameterizedTest
  @CsvSource({
    "Arguments, -U etl -P hunter2, password",
    "SuccessValue, 1, exit status",
    "StandardInputVariable, User::Text, input"
  })
  void aProgramThatCannotRunAlikeIsMarked(String setting, String value, String reason)
      throws Exception {
    with(
        task(root, "Microsoft.ExecuteProcess", "Run"),
        "ExecuteProcessData",
        "Executable",
        "bcp",
        setting,
        value);
    assertThat(importPackage().packages().get(0).unsupported(), contains(containsString(reason)));
    assertThat(text("nightly.yaml"), not(containsString("hunter2")));
  }

  @Test
  void aComputedPasswordIsNotCopied() throws Exception {
    expression(
        with(
            task(root, "Microsoft.ExecuteProcess", "Run"),
            "ExecuteProcessData",
            "Executable",
            "bcp"),
        "Arguments",
        "\"-P \\\"\" + LOWER(\"hunter2\") + \"\\\"\"");
    assertThat(
        importPackage().packages().get(0).unsupported(), contains(containsString("password")));
    assertThat(text("nightly.yaml"), not(containsString("hunter2")));
  }

  @Test
  void aComputedArgumentStaysOneArgument() throws Exception {
    create("a b.csv");
    source.variable("File", 8, path("a b.csv"));
    expression(
        with(
            task(root, "Microsoft.ExecuteProcess", "Copy"),
            "ExecuteProcessData",
            "Executable",
            "cp"),
        "Arguments",
        "\"\\\"\" + @File + \"\\\" \\\"\" + LEFT(@File, LEN(@File) - 3) + \"bak\\\"\"");
    importAndRun();
    assertThat(files(), contains("a b.bak", "a b.csv"));
  }

  @ParameterizedTest
  @CsvSource({"False, false", "True, false", "False, true"})
  void mailIsSent(String signsIn, boolean isComputed) throws Exception {
    create("report.txt");
    try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getByName("127.0.0.1"))) {
      CompletableFuture<String> received = CompletableFuture.supplyAsync(() -> receiveMail(server));
      String host = "127.0.0.1:" + server.getLocalPort();
      String rest = ";UseWindowsAuthentication=" + signsIn + ";EnableSsl=False;";
      Tag manager = source.manager("mail", "SMTP", "SmtpServer=" + (isComputed ? "" : host) + rest);
      if (isComputed) {
        source.variable("Host", 8, host);
        expression(manager, "ConnectionString", "\"SmtpServer=\" + @Host + \"" + rest + "\"");
      }
      source.variable("Topic", 8, "");
      expression(
              with(
                  task(root, "Microsoft.SendMailTask", "Tell"),
                  "SendMailTask:SendMailTaskData",
                  "SMTPServer",
                  "{mail}",
                  "From",
                  "etl@example.com",
                  "To",
                  "a@example.com; b@example.com",
                  "BCC",
                  "c@example.com",
                  "MessageSource",
                  "@done;type=x"),
              "Subject",
              "\"Loaded \" + @Topic")
          .child("DTS:ObjectData")
          .child("SendMailTask:SendMailTaskData")
          .add("SendMailTask:Attachments", "FileName", path("report.txt"));
      importAndRun("-p", "topic=sales\r\nX: y");
      assertThat(text("nightly.yaml").contains("AUTH=NTLM"), is(Boolean.valueOf(signsIn)));
      assertThat(
          received.get(),
          stringContainsInOrder(
              "MAIL FROM:<etl@example.com>",
              "RCPT TO:<b@example.com>",
              "RCPT TO:<c@example.com>",
              "To: a@example.com, b@example.com\n",
              "Subject: Loaded sales  X: y\n",
              "\n@done;type=x\n",
              "report.txt"));
    }
  }

  /** All that one client says to a mail server that accepts everything. */
  private static String receiveMail(ServerSocket server) {
    try (Socket client = server.accept()) {
      BufferedReader in = new BufferedReader(new InputStreamReader(client.getInputStream(), UTF_8));
      PrintStream out = new PrintStream(client.getOutputStream(), true, UTF_8);
      StringBuilder said = new StringBuilder();
      out.print("220 ready\r\n");
      boolean inMessage = false;
      for (String line = in.readLine(); line != null; line = in.readLine()) {
        said.append(line).append('\n');
        inMessage = inMessage ? !line.equals(".") : line.equals("DATA");
        out.print(line.equals("DATA") ? "354 go on\r\n" : inMessage ? "" : "250 done\r\n");
      }
      return said.toString();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Test
  void outputParametersAreSelectedAfterTheCall() throws Exception {
    source.variable("Status", 3, "0");
    source.variable("Batch", 8, "");
    Tag call =
        sql(
            root,
            "Start",
            "EXEC ? = start_batch ?, ? OUTPUT",
            "User::Status",
            "System::PackageName",
            "User::Batch");
    List<Tag> bindings = call.child("DTS:ObjectData").child("SQLTask:SqlTaskData").children();
    bindings.get(0).set("SQLTask:ParameterDirection", "ReturnValue");
    bindings.get(2).set("SQLTask:ParameterDirection", "Output");
    inTurn(
        root,
        call,
        sql(root, "Log", "INSERT INTO seen VALUES (?, ?)", "User::Status", "User::Batch"));
    importWhole();
    assertThat(
        text("nightly.yaml"),
        stringContainsInOrder(
            "DECLARE @output_1 BIGINT;",
            "DECLARE @output_2 NVARCHAR(MAX);",
            "EXEC @output_1 = start_batch 'Nightly', @output_2 OUTPUT",
            "SELECT @output_1, @output_2",
            "set: [status, batch]",
            "VALUES (:status, :batch)"));
  }

  @Test
  void aFolderIsDeletedWithItsSubfolders() throws Exception {
    create("old/a.txt", "old/inner/b.txt", "older/c.txt");
    source.variable("old", 8, path("old"));
    fileTask(root, "DeleteDirectory", "User::old", "");
    importAndRun();
    assertThat(files(), contains("older/c.txt"));
  }

  private Tag processCube(String xmla) {
    source.manager("cubes", "MSOLAP100", "Data Source=olap.invalid;Provider=MSOLAP.8;");
    return with(
        task(root, "Microsoft.DTSProcessingTask", "Process sales"),
        "ASProcessingData",
        "ConnectionName",
        "cubes",
        "ProcessingCommands",
        xmla);
  }

  @ParameterizedTest
  @CsvSource({"<Batch><Process><Type>ProcessFull</Type></Process></Batch>", "{ \"refresh\": {}}"})
  void aCubeIsProcessedByACommandThatSendsItsXmla(String xmla) throws Exception {
    processCube(xmla);
    importWhole();
    assertThat(text("nightly/scripts/process_sales.xmla"), is(xmla + "\n"));
    assertThat(text("nightly/scripts/send-xmla.ps1"), containsString("Invoke-ASCmd"));
    assertThat(
        text("nightly.yaml").replaceAll("\\s+", " "),
        containsString(
            "analysis_server: {default: olap.invalid} run: - command: - pwsh - -NoProfile - -NonInteractive - -File"
                + " - nightly/scripts/send-xmla.ps1 - ${analysis_server} - nightly/scripts/process_sales.xmla"));
  }

  @Test
  void xmlaThatAnExpressionBuildsIsMarked() throws Exception {
    expression(processCube("<Batch/>"), "ProcessingCommands", "\"<Batch/>\"");
    assertThat(
        importPackage().packages().get(0).unsupported(),
        contains(containsString("an expression sets its property \"ProcessingCommands\"")));
  }
}
