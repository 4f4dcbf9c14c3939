package dev.keyway.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.keyway.data.Bytes;
import dev.keyway.data.KeywayException;
import dev.keyway.io.Secret;
import java.io.Serializable;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLNonTransientConnectionException;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A connection's settings. It connects only when it is used, through the {@link ConnectionPool}.
 */
public final class Database implements Serializable {
  private static final long serialVersionUID = 1L;

  private static final int ATTEMPTS_AT_A_FULL_SERVER = 50;
  private static final String TOO_MANY_CONNECTIONS = "53300";

  private final String name;
  private final Secret url;
  private final @Nullable Secret user;
  private final @Nullable Secret password;
  private final Map<String, Secret> properties;
  private final String folder;
  private final boolean createsFile;
  private transient volatile @Nullable Address address;

  /** The settings as this JVM resolves them. Not a record, whose text would show the password. */
  private static final class Address {
    final Dialect dialect;
    final String url;

    /** The URL that is opened: the same, or that of a stand-in for a missing file. */
    final String opened;

    final Properties properties;
    final String pool;

    /** Null until a connection has been opened. */
    volatile @Nullable Dialect ofServer;

    Address(Dialect dialect, String url, String opened, Properties properties) {
      this.opened = opened;
      this.dialect = dialect;
      this.url = url;
      this.properties = properties;
      pool = opened + new TreeMap<>(properties);
    }
  }

  /**
   * Connects to nothing yet.
   *
   * @param folder what a relative H2 or SQLite path is relative to
   */
  public Database(
      String name,
      Secret url,
      @Nullable Secret user,
      @Nullable Secret password,
      Map<String, Secret> properties,
      String folder) {
    this(name, url, user, password, properties, folder, true);
  }

  private Database(
      String name,
      Secret url,
      @Nullable Secret user,
      @Nullable Secret password,
      Map<String, Secret> properties,
      String folder,
      boolean createsFile) {
    this.name = name;
    this.url = url;
    this.user = user;
    this.password = password;
    this.properties = Map.copyOf(properties);
    this.folder = folder;
    this.createsFile = createsFile;
  }

  /** The same, except that a missing file stays missing and reads as an empty database. */
  public Database withoutCreating() {
    return new Database(name, url, user, password, properties, folder, false);
  }

  /** Where it leads, without its user and settings. */
  public String location() {
    return Secret.address(address().url);
  }

  /** Whether it serves a command that changes nothing, as {@link #withoutCreating} does. */
  public boolean isDryRun() {
    return !createsFile;
  }

  public String name() {
    return name;
  }

  /** Equal for two names with one URL, user and properties, passwords aside. Shows none of them. */
  public String id() {
    Properties resolved = address().properties;
    Map<String, String> settings = new TreeMap<>();
    properties.forEach(
        (key, value) -> {
          if (!value.isPassword()) {
            settings.put(key, resolved.getProperty(key, ""));
          }
        });
    settings.put("user", resolved.getProperty("user", ""));
    return digest(address().url + "\n" + settings);
  }

  /** Whether both open one file that takes one writer at a time. Connects to nothing. */
  public boolean sharesWriteLockWith(Database other) {
    Optional<Path> file = dialect().singleWriterFile(address().url);
    return file.isPresent() && file.equals(other.dialect().singleWriterFile(other.address().url));
  }

  /** Equal for all connections that can wait for each other's locks. */
  public String server() {
    return run("identify the database", session -> dialect().catalog(session).server());
  }

  public static String digest(String text) {
    byte[] bytes = text.getBytes(UTF_8);
    return Long.toHexString(Bytes.hash(bytes, 0, bytes.length));
  }

  /** Whether the database runs inside this JVM, where a cluster's workers cannot reach it. */
  public boolean isEmbedded() {
    return dialect().isEmbedded(address().url);
  }

  /** Whether a worker in another JVM can resolve every setting. */
  public boolean isPortable() {
    return Stream.concat(Stream.of(url, user, password), properties.values().stream())
        .allMatch(secret -> secret == null || secret.isPortable());
  }

  public Dialect dialect() {
    return address().dialect;
  }

  private Address address() {
    Address resolved = address;
    if (resolved == null) {
      try {
        resolved = resolve();
      } catch (KeywayException e) {
        throw e.in(toString());
      }
      address = resolved;
    }
    return resolved;
  }

  private Address resolve() {
    String written = url.reveal().strip();
    Dialect dialect = Dialect.of(written);
    Properties settings = new Properties();
    settings.putAll(dialect.defaults());
    // Some drivers let a property override the URL.
    dialect.defaults().keySet().stream()
        .filter(
            key ->
                Pattern.compile("(?i)[;?&:]\\s*" + Pattern.quote(key) + "\\s*=")
                    .matcher(written)
                    .find())
        .forEach(settings::remove);
    properties.forEach((key, value) -> settings.setProperty(key, value.reveal()));
    if (user != null && !user.reveal().isEmpty()) {
      settings.setProperty("user", user.reveal());
    }
    if (password != null && !password.reveal().isEmpty()) {
      settings.setProperty("password", password.reveal());
    }
    String located = dialect.locate(written, folder);
    return new Address(
        dialect, located, createsFile ? located : dialect.withoutCreating(located), settings);
  }

  /** Borrows a connection, with no transaction open. */
  public Session open() {
    Session session =
        SpareConnections.releaseIfSlow(
            () ->
                new Session(
                    this,
                    ConnectionPool.borrow(
                        address().pool, dialect(), () -> connect(ATTEMPTS_AT_A_FULL_SERVER))));
    Address to = address();
    try {
      to.ofServer = session.meetServer(to.ofServer);
      return session;
    } catch (SQLException e) {
      session.close();
      throw SqlFailures.failed(this, "identify the database", e);
    }
  }

  private Connection connect(int attempts) {
    Address to = address();
    Connection connection = null;
    try {
      connection = to.dialect.connect(to.opened, (Properties) to.properties.clone());
      to.dialect.initialize(connection, to.url);
      connection.setAutoCommit(false);
      return connection;
    } catch (KeywayException e) {
      throw e.in(toString());
    } catch (SQLException | RuntimeException e) {
      if (connection != null) {
        ConnectionPool.close(connection);
      }
      if (attempts > 1
          && e instanceof SQLException refusal
          && SqlFailures.hasState(refusal, TOO_MANY_CONNECTIONS)
          && SpareConnections.release()) {
        Drivers.pause();
        return connect(attempts - 1);
      }
      // The driver's exception is left out, because it may quote a URL with its password.
      String shown = Secret.address(to.url);
      Optional<String> advice =
          e instanceof SQLException refusal ? to.dialect.advise(refusal) : Optional.empty();
      throw KeywayException.failed(
          "cannot open %s (%s): %s. %s"
              .formatted(
                  this,
                  shown,
                  SqlFailures.describe(e).replace(Secret.redact(to.url), shown),
                  advice.orElse("Check its url, user and password, and that the database is up.")),
          new SQLNonTransientConnectionException("cannot connect"));
    }
  }

  /** Takes a borrowed connection back, and rolls back whatever it has not committed. */
  void release(Connection connection, boolean reusable) {
    if (reusable) {
      ConnectionPool.giveBack(address().pool, connection);
      return;
    }
    try {
      if (isEmbedded() && ConnectionPool.rollBack(connection)) {
        // An embedded database closes with its last connection, and one in memory is then lost.
        open().close();
      }
    } finally {
      ConnectionPool.close(connection);
    }
  }

  /** Does some work on a borrowed connection. An error of the database fails the run. */
  public <T> T run(String doing, Session.Work<T> work) {
    try (Session session = open()) {
      return work.apply(session);
    } catch (SQLException e) {
      throw SqlFailures.failed(this, doing, e);
    }
  }

  /** The same while validating, when SQL that the database refuses means a wrong pipeline. */
  public <T> T plan(String doing, Session.Work<T> work) {
    try (Session session = open()) {
      return work.apply(session);
    } catch (SQLException e) {
      throw SqlFailures.whilePlanning(this, doing, e);
    }
  }

  @Override
  public String toString() {
    return "connection " + KeywayException.quote(name);
  }
}
