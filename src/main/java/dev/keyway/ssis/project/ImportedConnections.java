package dev.keyway.ssis.project;

import static dev.keyway.data.KeywayException.quote;

import dev.keyway.ssis.model.NameAllocator;
import dev.keyway.ssis.model.Remarks;
import dev.keyway.ssis.model.Unsupported;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The database connections of all imported packages. Equal ones are declared once. */
public final class ImportedConnections {
  public static final String FILE = "connections.yaml";

  private static final Pattern SQL_SERVER =
      Pattern.compile("(?i)SQLNCLI|SQLOLEDB|MSOLEDBSQL|\\.SqlClient");
  private static final Pattern SERVER =
      Pattern.compile("(?i)(?:tcp:)?(\\(local\\)|[\\w.-]+)(\\\\[\\w-]+)?(?:,\\s*(\\d+))?");
  private static final Pattern TARGET_PROPERTY =
      Pattern.compile("(?i)ConnectionString|ServerName|InitialCatalog|UserName");

  private final NameAllocator names = new NameAllocator();
  private final Map<String, String> databases = new HashMap<>();
  private final Map<List<String>, String> byTarget = new HashMap<>();
  private final Map<String, Map<String, Object>> declarations = new LinkedHashMap<>();

  /** The connection's name in the pipeline files. */
  public String declare(ConnectionManager manager, Remarks remarks) {
    if (manager.isExcel()) {
      throw new Unsupported("it runs SQL against the workbook " + quote(manager.name()));
    }
    Map<String, String> settings = manager.settings();
    boolean computed =
        manager.expressions().keySet().stream().anyMatch(TARGET_PROPERTY.asMatchPredicate());
    String url = computed ? "" : url(manager, settings);
    String user = setting(settings, "User ID", "UID", "User", "Username");
    String name =
        byTarget.computeIfAbsent(
            List.of(
                manager.name(),
                url,
                user,
                setting(settings, "Data Source", "Server", "Host", "DSN"),
                setting(settings, "Initial Catalog", "Database")),
            unused -> add(manager.name(), url, computed ? "" : user, isIntegrated(settings)));
    databases.put(name, computed ? "" : setting(settings, "Initial Catalog", "Database"));
    if (url.isEmpty()) {
      String reason =
          manager.element() == null
              ? "its .conmgr file is not beside the package"
              : computed ? "an expression sets it" : "its address has no JDBC equivalent";
      remarks.note(
          "The connection %s takes its JDBC URL from %s, because %s."
              .formatted(name, Passwords.fromEnvironment(name + "_url"), reason));
    } else if (isIntegrated(settings)) {
      remarks.note(
          "Windows authentication is kept as integratedSecurity=true, which needs the SQL Server"
              + " driver's native library. Otherwise give a user and password in "
              + FILE
              + ".");
    }
    return name;
  }

  private String add(String label, String url, String user, boolean integrated) {
    String name = names.claim(label.startsWith("{") ? "" : label, "database");
    Map<String, Object> declaration = new LinkedHashMap<>();
    declaration.put("url", url.isEmpty() ? Passwords.fromEnvironment(name + "_url") : url);
    if (!integrated) {
      declaration.put("user", user.isEmpty() ? Passwords.fromEnvironment(name + "_user") : user);
      declaration.put("password", Passwords.fromEnvironment(name + "_password"));
    }
    declarations.put(name, declaration);
    return name;
  }

  /** The JDBC URL of a SQL Server connection; empty for any other. */
  private static String url(ConnectionManager manager, Map<String, String> settings) {
    Matcher server = SERVER.matcher(setting(settings, "Data Source", "Server", "Address"));
    String database = setting(settings, "Initial Catalog", "Database");
    if (!SQL_SERVER.matcher(manager.kind() + setting(settings, "Provider")).find()
        || !server.matches()
        || !database.matches("[^;{}=]*")) {
      return "";
    }
    return "jdbc:sqlserver://"
        + server.group(1).replaceFirst("(?i)^(\\.|\\(local\\))$", "localhost")
        + (server.group(2) == null ? "" : server.group(2))
        + (server.group(3) == null ? "" : ":" + server.group(3))
        + (database.isEmpty() ? "" : ";databaseName=" + database)
        + (isIntegrated(settings) ? ";integratedSecurity=true" : "")
        + (isOn(settings, "Trust Server Certificate", "TrustServerCertificate")
            ? ";trustServerCertificate=true"
            : "");
  }

  private static boolean isIntegrated(Map<String, String> settings) {
    return isOn(settings, "Integrated Security", "Trusted_Connection");
  }

  private static boolean isOn(Map<String, String> settings, String... keys) {
    return setting(settings, keys).matches("(?i)sspi|true|yes");
  }

  private static String setting(Map<String, String> settings, String... keys) {
    return Stream.of(keys).filter(settings::containsKey).map(settings::get).findFirst().orElse("");
  }

  /**
   * Whether two connections might lead to one database: they do unless their names for it differ.
   */
  public boolean mayBeSame(String a, String b) {
    String first = databases.getOrDefault(a, "");
    String second = databases.getOrDefault(b, "");
    return first.isEmpty() || second.isEmpty() || first.equalsIgnoreCase(second);
  }

  public Map<String, Map<String, Object>> declarations() {
    return declarations;
  }
}
