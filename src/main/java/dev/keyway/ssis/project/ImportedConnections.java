package dev.keyway.ssis.project;

import static dev.keyway.data.KeywayException.quote;

import dev.keyway.ssis.model.NameAllocator;
import dev.keyway.ssis.model.Remarks;
import dev.keyway.ssis.model.Unsupported;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The database connections of all imported packages. Equal ones are declared once. */
public final class ImportedConnections {
  public static final String FILE = "connections.yaml";

  private static final Pattern TARGET_PROPERTY =
      Pattern.compile("(?i)ConnectionString|ServerName|InitialCatalog|UserName");
  private static final Pattern VARIABLE = Pattern.compile("@(?:\\[[^\\]]++\\]|\\w++)");

  private final NameAllocator names = new NameAllocator();
  private final Map<String, String> databases = new HashMap<>();
  private final Map<List<String>, String> byTarget = new HashMap<>();
  private final Map<String, Map<String, Object>> declarations = new LinkedHashMap<>();

  /** The connection's name in the pipeline files. */
  public String declare(ConnectionManager manager, TaskScope scope) {
    Remarks remarks = scope.remarks();
    if (manager.isExcel()) {
      throw new Unsupported("it runs SQL against the workbook " + quote(manager.name()));
    }
    Map<String, String> settings = manager.settings();
    List<String> expressions =
        manager.expressions().entrySet().stream()
            .filter(property -> TARGET_PROPERTY.matcher(property.getKey()).matches())
            .map(Map.Entry::getValue)
            .toList();
    boolean computed = !expressions.isEmpty();
    if (scope.inLoop() && readsAssigned(expressions, scope)) {
      throw new Unsupported(
          "the connection %s may lead to another database in each pass of its loop"
              .formatted(quote(manager.name())));
    }
    Optional<SqlServerUrl> known = computed ? Optional.empty() : SqlServerUrl.of(manager);
    String url = known.map(SqlServerUrl::text).orElse("");
    boolean needsNoPassword =
        known.map(SqlServerUrl::signsInWithoutPassword).orElseGet(() -> isIntegrated(settings));
    String user = setting(settings, "User ID", "UID", "User", "Username");
    String name =
        byTarget.computeIfAbsent(
            List.of(
                manager.name(),
                url,
                user,
                setting(settings, "Data Source", "Server", "Host", "DSN"),
                setting(settings, "Initial Catalog", "Database")),
            unused -> add(manager.name(), url, computed ? "" : user, needsNoPassword));
    databases.put(name, computed ? "" : setting(settings, "Initial Catalog", "Database"));
    if (url.isEmpty()) {
      String reason =
          manager.element() == null
              ? "its .conmgr file is not beside the package"
              : computed ? "an expression sets it" : "its address has no JDBC equivalent";
      remarks.note(
          "The connection %s takes its JDBC URL from %s, because %s."
              .formatted(name, Passwords.fromEnvironment(name + "_url"), reason));
    }
    known.ifPresent(translated -> translated.notes().forEach(remarks::note));
    if (manager.element() != null && manager.data().get("Retain").matches("(?i)true|-?1")) {
      remarks.note(
          "The connection %s was kept open between tasks. Here each task has its own, so temporary tables and open transactions do not reach the next."
              .formatted(name));
    }
    return name;
  }

  /** Whether the expressions depend on a variable that a task or a loop has set. */
  private static boolean readsAssigned(List<String> expressions, TaskScope scope) {
    Set<Variable> read = new HashSet<>();
    Deque<String> unseen = new ArrayDeque<>(expressions);
    while (!unseen.isEmpty()) {
      VARIABLE
          .matcher(unseen.pop())
          .results()
          .flatMap(found -> scope.declared(found.group().replaceAll("[@\\[\\]]", "")).stream())
          .filter(read::add)
          .forEach(variable -> unseen.add(variable.expression()));
    }
    return read.stream().anyMatch(scope.assigned()::containsKey);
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

  private static boolean isIntegrated(Map<String, String> settings) {
    return setting(settings, "Integrated Security", "Trusted_Connection")
        .matches("(?i)sspi|true|yes");
  }

  /** The value of the first of some keys that is there, or the empty string. */
  static String setting(Map<String, String> settings, String... keys) {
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
