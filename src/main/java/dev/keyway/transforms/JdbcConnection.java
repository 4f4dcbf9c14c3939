package dev.keyway.transforms;

import dev.keyway.io.Secret;
import dev.keyway.jdbc.Database;
import dev.keyway.transforms.row.Checks;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/**
 * How to reach a database. Immutable; it connects only when a {@link Lookup} is applied or run.
 *
 * <p>No password enters the job graph. One that is written out stays in this JVM's memory, which
 * serves the Direct Runner and embedded Flink. For a cluster, write {@code ${env.NAME}} in any
 * setting, and set that variable here and on each worker.
 */
public final class JdbcConnection {
  private final Secret url;
  private final Map<String, Secret> properties;

  private JdbcConnection(Secret url, Map<String, Secret> properties) {
    this.url = url;
    this.properties = properties;
  }

  /** The database at a JDBC URL, whose driver is on the class path. */
  public static JdbcConnection to(String url) {
    return new JdbcConnection(Secret.setting(Checks.text("a JDBC URL", url)), Map.of());
  }

  /** Logs in as this user. */
  public JdbcConnection withUser(String user) {
    return withProperty("user", user);
  }

  /** Logs in with this password, or with {@code ${env.NAME}}. */
  public JdbcConnection withPassword(String password) {
    return withProperty("password", password);
  }

  /**
   * Sets a property of the driver. One whose name speaks of a password, a secret or a token is kept
   * as a password is.
   */
  public JdbcConnection withProperty(String name, String value) {
    Checks.text("a property's name", name);
    Checks.that(
        value != null, "the connection's " + name + " is null; give it a value, or leave it out");
    Map<String, Secret> changed = new HashMap<>(properties);
    changed.put(name, Secret.property(name, value));
    return new JdbcConnection(url, changed);
  }

  /** A table or a view, as {@code name} or {@code schema.name}. */
  public DatabaseReference table(String name) {
    return new DatabaseReference(database(), Checks.text("a table's name", name), null, null);
  }

  /** The rows of a query, in which {@code :name} binds a {@link Lookup#withParameter parameter}. */
  public DatabaseReference query(String sql) {
    return new DatabaseReference(database(), null, Checks.text("the query", sql), null);
  }

  Database database() {
    return new Database(
        "jdbc", url, null, null, properties, Path.of("").toAbsolutePath().toString());
  }
}
