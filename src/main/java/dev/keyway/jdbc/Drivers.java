package dev.keyway.jdbc;

import dev.keyway.data.KeywayException;
import dev.keyway.io.Secret;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Properties;
import java.util.ServiceLoader;

/** Loads a JDBC driver only when a URL needs it. */
public final class Drivers {
  private Drivers() {}

  /**
   * Connects through one driver class, without looking at any other.
   *
   * @param jar what to ask the user for if the class is missing
   */
  public static Connection connect(String className, String jar, String url, Properties properties)
      throws SQLException {
    Driver driver;
    try {
      driver = Class.forName(className).asSubclass(Driver.class).getConstructor().newInstance();
    } catch (ReflectiveOperationException | LinkageError e) {
      throw KeywayException.invalid(missing(url, jar), e);
    }
    Connection connection = driver.connect(url, properties);
    if (connection == null) {
      throw KeywayException.invalid(
          "the driver does not understand its url, " + Secret.address(url));
    }
    return connection;
  }

  /** Connects through whichever driver on the class path takes the URL. */
  static Connection connectAny(String url, Properties properties) throws SQLException {
    Driver driver;
    try {
      // DriverManager looks for drivers once a JVM, which on a cluster's worker may be before this
      // job.
      ServiceLoader.load(Driver.class, Drivers.class.getClassLoader()).forEach(registered -> {});
      driver = DriverManager.getDriver(url);
    } catch (SQLException none) {
      throw KeywayException.invalid(missing(url, "the database's JDBC jar"), none);
    }
    return driver.connect(url, properties);
  }

  public static boolean isPresent(String className) {
    return Drivers.class.getResource("/" + className.replace('.', '/') + ".class") != null;
  }

  private static String missing(String url, String jar) {
    return "there is no driver for jdbc:%s; put %s in Keyway's drivers/ folder"
        .formatted(KeywayException.printable(url.split(":", 3)[1]), jar);
  }

  /** An embedded database's file. */
  public static String locate(String path, String folder) {
    return Path.of(folder).resolve(path).toAbsolutePath().normalize().toString();
  }

  public static void execute(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  /** Waits a moment before another attempt. */
  public static void pause() {
    try {
      Thread.sleep(200);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw KeywayException.failed("interrupted while waiting for the database", e);
    }
  }
}
