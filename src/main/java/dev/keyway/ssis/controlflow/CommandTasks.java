package dev.keyway.ssis.controlflow;

import dev.keyway.ssis.controlflow.ConvertedTask.Action;
import dev.keyway.ssis.expression.ExpressionParser;
import dev.keyway.ssis.expression.SsisSyntax;
import dev.keyway.ssis.model.DataType;
import dev.keyway.ssis.model.Unsupported;
import dev.keyway.ssis.model.Xml;
import dev.keyway.ssis.project.ConnectionManager;
import dev.keyway.ssis.project.TaskScope;
import dev.keyway.ssis.project.Template;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Converts the tasks that become a {@code command}: Execute Process, and Send Mail by way of curl.
 */
record CommandTasks(TaskScope scope) {
  /** An argument as Windows parts them: at spaces outside double quotes. */
  private static final Pattern ARGUMENT = Pattern.compile("(?:\"[^\"]*+\"?|[^\\s\"]++)++");

  /** The ways in which sqlcmd, bcp, the archivers and URLs take a password. */
  private static final Pattern PASSWORD_OPTION =
      Pattern.compile(
          "(\\s(-P\\s*|(?i:[-/]+(password|pwd|pw)[\\s=:]+))|(?i:7z|rar|mysql).*\\s-p)\"?[^\\s$\"]|://[^/\\s]+:[^/\\s$]+@");

  Action process() {
    Xml data = scope.task().data();
    if (!data.get("StandardInputVariable").isEmpty()) {
      throw new Unsupported("it gives its program input");
    }
    if (data.number("SuccessValue") != 0
        || data.get("FailTaskIfReturnCodeIsNotSuccessValue").equalsIgnoreCase("false")) {
      throw new Unsupported("it accepts an exit status other than 0");
    }
    List<String> command =
        new ArrayList<>(List.of(Template.path("program", property("Executable"), scope)));
    String arguments = Template.arguments(fixed(property("Arguments")), scope);
    // A computed argument may hold text of the package, as a literal one does.
    String spelt = arguments.replace("${argument", "argument");
    if (PASSWORD_OPTION.matcher(command.get(0) + " " + spelt).find()) {
      throw new Unsupported("its arguments may spell out a password, which is never copied");
    }
    if (arguments.matches("\\$\\{\\w+}") || arguments.contains("\\\"")) {
      throw new Unsupported("where each of its arguments ends cannot be seen before it runs");
    }
    ARGUMENT
        .matcher(arguments)
        .results()
        .forEach(found -> command.add(found.group().replace("\"", "")));
    scope
        .remarks()
        .note(
            "A command's program must exist where Keyway runs. A variable in its arguments is never split at spaces.");
    Assignments.lose(scope, Assignments.all(scope), "a later task reads its output from %s");
    int seconds = data.number("TimeOut");
    Action entry =
        Action.of(scope.remarks(), "command", command)
            .with("timeout", seconds > 0 ? seconds + "s" : "365d");
    String folder = Template.path("folder", property("WorkingDirectory"), scope);
    return folder.isBlank() ? entry : entry.with("folder", folder);
  }

  Action mail() {
    Xml data = scope.task().data();
    List<String> command = new ArrayList<>(List.of("curl", "-sS"));
    command.addAll(mailServer(scope.owner().manager(data.get("SMTPServer"))));
    for (String field : List.of("From", "To", "CC", "BCC")) {
      List<String> addresses =
          Stream.of(
                  Template.text(field, fixed(property(field + "Line", data.get(field))), scope)
                      .split("[;,]", -1))
              .map(String::strip)
              .filter(address -> !address.isEmpty())
              .toList();
      addresses.forEach(
          address ->
              command.addAll(
                  List.of(
                      field.equals("From") ? "--mail-from" : "--mail-rcpt",
                      address.replaceFirst(".*<(.*)>", "$1"))));
      if (!addresses.isEmpty() && !field.equals("BCC")) {
        command.addAll(List.of("-H", field + ": " + String.join(", ", addresses)));
      }
    }
    command.addAll(
        List.of(
            "-H", "Subject: " + Template.text("subject", onOneLine(property("Subject")), scope)));
    if (data.get("Priority").matches("High|Low")) {
      command.addAll(List.of("-H", "Importance: " + data.get("Priority")));
    }
    command.addAll(message());
    String stored =
        data.all("Attachments").stream()
            .map(file -> file.get("FileName"))
            .collect(Collectors.joining("|"));
    String files = Template.path("attachment", property("FileAttachments", stored), scope);
    Stream.of(files.split("\\|", -1))
        .filter(file -> !file.isBlank())
        .forEach(
            file -> command.addAll(List.of("-F", "=@\"" + file.strip() + "\";encoder=base64")));
    scope.remarks().note("Mail is sent by curl, which must be on the PATH.");
    return Action.of(scope.remarks(), "command", command);
  }

  /** curl's arguments for an SMTP connection. */
  private List<String> mailServer(ConnectionManager server) {
    Map<String, String> settings = server.settings();
    String host = "";
    for (Map.Entry<String, String> property : server.expressions().entrySet()) {
      SsisSyntax syntax = ExpressionParser.parse(property.getValue());
      if (property.getKey().equals("SmtpServer")) {
        host = Template.text("smtp server", syntax, scope);
      } else if (property.getKey().equals("ConnectionString")) {
        settings = pairs(Template.text("smtp connection", fixed(syntax), scope));
        host = settings.getOrDefault("SmtpServer", "");
      } else {
        throw new Unsupported("an expression sets " + property.getKey() + " of its mail server");
      }
    }
    if (!server.data().has("ConnectionString")
        || (host.isEmpty() && !server.expressions().isEmpty())) {
      throw new Unsupported("the settings of its mail server cannot be seen before it runs");
    }
    if (host.isEmpty()) {
      Optional<String> stored = Optional.ofNullable(settings.get("SmtpServer"));
      host = "${" + scope.parameter(server, "smtp server", DataType.TEXT, stored) + "}";
    }
    List<String> arguments = new ArrayList<>(List.of("smtp://" + host));
    if (isOn(settings, "EnableSsl")) {
      arguments.add("--ssl-reqd");
    }
    if (isOn(settings, "UseWindowsAuthentication")) {
      arguments.addAll(List.of("--user", ":", "--login-options", "AUTH=NTLM"));
      scope
          .remarks()
          .note(
              "Mail signs in as the Windows user, which only curl on Windows can do. Elsewhere, replace --user : with --netrc.");
    }
    return arguments;
  }

  private static Map<String, String> pairs(String connectionString) {
    Map<String, String> pairs = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    Stream.of(connectionString.split(";", -1))
        .map(pair -> pair.split("=", 2))
        .filter(pair -> pair.length == 2)
        .forEach(pair -> pairs.put(pair[0].strip(), pair[1].strip()));
    return pairs;
  }

  private static boolean isOn(Map<String, String> settings, String setting) {
    String value = settings.getOrDefault(setting, "");
    if (value.contains("${")) {
      throw new Unsupported("an expression sets " + setting + " of its mail server");
    }
    return Xml.isTrue(value);
  }

  private List<String> message() {
    Xml data = scope.task().data();
    String type = data.get("MessageSourceType");
    String source = data.get("MessageSource");
    if (type.matches("FileConnection|Variable")
        && scope.task().propertyExpressions().containsKey("MessageSource")) {
      throw new Unsupported("an expression chooses where its message comes from");
    }
    if (type.equals("FileConnection")) {
      return List.of("-F", "=<\"" + scope.owner().manager(source).path(scope) + "\"");
    }
    SsisSyntax text =
        type.equals("Variable")
            ? new SsisSyntax.VariableReference(source)
            : property("MessageSource");
    return List.of("--form-string", "=" + Template.text("message", text, scope));
  }

  /** A line break in a value, such as an error's message, would start another header. */
  private static SsisSyntax onOneLine(SsisSyntax text) {
    if (text instanceof SsisSyntax.Text) {
      return text;
    }
    SsisSyntax line = text;
    for (String end : List.of("\r", "\n")) {
      line =
          new SsisSyntax.Call(
              "REPLACE", List.of(line, new SsisSyntax.Text(end), new SsisSyntax.Text(" ")));
    }
    return line;
  }

  /** A list has to be parted now, so a variable that holds all of it gives its stored value. */
  private SsisSyntax fixed(SsisSyntax syntax) {
    return scope.fixedValue(syntax).<SsisSyntax>map(SsisSyntax.Text::new).orElse(syntax);
  }

  private SsisSyntax property(String name) {
    return property(name, scope.task().data().get(name));
  }

  /** The expression for a property, or else its stored text. */
  private SsisSyntax property(String name, String stored) {
    String expression = scope.task().propertyExpressions().get(name);
    return expression == null ? new SsisSyntax.Text(stored) : ExpressionParser.parse(expression);
  }
}
