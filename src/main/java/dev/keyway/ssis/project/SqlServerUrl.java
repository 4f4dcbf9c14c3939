package dev.keyway.ssis.project;

import static java.util.Map.entry;

import dev.keyway.data.KeywayException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * The JDBC URL for an OLE DB, ODBC or ADO.NET connection string of SQL Server.
 *
 * @param signsInWithoutPassword whether it uses the identity of the process
 * @param notes what the user still has to decide or to provide
 */
record SqlServerUrl(String text, boolean signsInWithoutPassword, List<String> notes) {
  private static final Pattern PROVIDER =
      Pattern.compile("(?i)SQLNCLI|SQLOLEDB|MSOLEDBSQL|\\.SqlClient|SQL Server");
  private static final Pattern SERVER =
      Pattern.compile("(?i)(?:tcp:)?(\\(local\\)|[\\w.-]+)(\\\\[\\w-]+)?(?:,\\s*(\\d+))?");
  private static final Pattern ON = Pattern.compile("(?i)sspi|true|yes|mandatory");
  private static final Pattern OFF = Pattern.compile("(?i)false|no|optional");

  /**
   * The driver's name for each setting that it has too, by the key in lower case without spaces.
   */
  private static final Map<String, String> PROPERTIES =
      Map.ofEntries(
          entry("initialcatalog", "databaseName"), entry("database", "databaseName"),
          entry("integratedsecurity", "integratedSecurity"),
              entry("trusted_connection", "integratedSecurity"),
          entry("authentication", "authentication"), entry("serverspn", "serverSpn"),
          entry("encrypt", "encrypt"), entry("useencryptionfordata", "encrypt"),
          entry("trustservercertificate", "trustServerCertificate"),
              entry("hostnameincertificate", "hostNameInCertificate"),
          entry("servercertificate", "serverCertificate"),
              entry("columnencryptionsetting", "columnEncryptionSetting"),
          entry("applicationintent", "applicationIntent"),
              entry("multisubnetfailover", "multiSubnetFailover"),
          entry("failoverpartner", "failoverPartner"), entry("failover_partner", "failoverPartner"),
          entry("connecttimeout", "loginTimeout"), entry("connectiontimeout", "loginTimeout"));

  private static final Set<String> SWITCHES =
      Set.of("integratedSecurity", "encrypt", "trustServerCertificate", "multiSubnetFailover");

  /** The keys that are read elsewhere, or that change neither a result nor who connects to what. */
  private static final Pattern PASSED_OVER =
      Pattern.compile(
          "datasource|server|address|provider|driver|userid|uid|user|username|password|pwd|persistsecurityinfo|autotranslate"
              + "|applicationname|app|workstationid|wsid|packetsize|pooling|m(in|ax)poolsize|multipleactiveresultsets|mars_?connection|oledbservices");

  /** Empty if the manager is for another database, or its address is not one of TCP. */
  static Optional<SqlServerUrl> of(ConnectionManager manager) {
    Map<String, String> settings = new TreeMap<>();
    manager
        .settings()
        .forEach(
            (key, value) -> settings.put(key.toLowerCase(Locale.ROOT).replace(" ", ""), value));
    Matcher server =
        SERVER.matcher(ImportedConnections.setting(settings, "datasource", "server", "address"));
    if (!PROVIDER
            .matcher(manager.kind() + ImportedConnections.setting(settings, "provider", "driver"))
            .find()
        || !server.matches()) {
      return Optional.empty();
    }
    Map<String, String> properties = new TreeMap<>();
    List<String> notes = new ArrayList<>();
    settings.forEach(
        (key, value) -> {
          String property = PROPERTIES.get(key);
          if (property != null && !value.isEmpty()) {
            properties.put(property, translate(property, value));
          } else if (!value.isEmpty() && !PASSED_OVER.matcher(key).matches()) {
            notes.add(
                "A connection's setting %s has no JDBC equivalent, and is left out."
                    .formatted(KeywayException.quote(key)));
          }
        });
    properties.remove("integratedSecurity", "false");
    String text =
        "jdbc:sqlserver://"
            + server.group(1).replaceFirst("(?i)^(\\.|\\(local\\))$", "localhost")
            + Objects.toString(server.group(2), "")
            + (server.group(3) == null ? "" : ":" + server.group(3))
            + properties.entrySet().stream()
                .map(property -> ";" + property.getKey() + "=" + escape(property.getValue()))
                .collect(Collectors.joining());
    if (server.group(2) != null && server.group(3) == null) {
      notes.add(
          "A named instance needs TCP/IP enabled, and either the SQL Server Browser service or its port in the URL.");
    }
    noteEncryption(properties, notes);
    return Optional.of(new SqlServerUrl(text, noteSignIn(properties, notes), notes));
  }

  private static String translate(String property, String value) {
    if (property.equals("authentication")) {
      return value.replace(" ", "");
    }
    if (!SWITCHES.contains(property)) {
      return value;
    }
    return ON.matcher(value).matches() ? "true" : OFF.matcher(value).matches() ? "false" : value;
  }

  private static String escape(String value) {
    return value.matches("[^;{}=]*") ? value : "{" + value.replace("}", "}}") + "}";
  }

  private static void noteEncryption(Map<String, String> properties, List<String> notes) {
    if ("false".equals(properties.get("encrypt"))) {
      notes.add(
          "A connection turns encryption off, as the package's did. Remove encrypt=false to turn it on.");
    } else if (!properties.containsKey("encrypt")
        && !"true".equals(properties.get("trustServerCertificate"))) {
      notes.add(
          "The package did not ask for encryption. Keyway encrypts, and checks the server's certificate: if that is self-signed,"
              + " add ;trustStore=FILE or ;trustServerCertificate=true to the URL in "
              + ImportedConnections.FILE
              + ".");
    }
  }

  /** Returns whether the way of signing in takes no password. */
  private static boolean noteSignIn(Map<String, String> properties, List<String> notes) {
    String method = properties.getOrDefault("authentication", "");
    if (method.matches("(?i)ActiveDirectory.*")) {
      notes.add(
          "Signing in with Microsoft Entra needs azure-identity and the jars that it depends on in Keyway's drivers/ folder.");
    }
    if (properties.containsKey("integratedSecurity")) {
      notes.add(
          "Windows authentication is kept as integratedSecurity=true, which needs Windows and Microsoft's mssql-jdbc_auth DLL on the PATH."
              + " Otherwise add ;authenticationScheme=NTLM with the domain's user and password, or ;authenticationScheme=JavaKerberos, in "
              + ImportedConnections.FILE
              + ".");
      return true;
    }
    return method.matches(
        "(?i)ActiveDirectory(Integrated|Interactive|Default|MSI|ManagedIdentity)");
  }
}
