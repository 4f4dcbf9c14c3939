package dev.keyway.testing;

import java.io.IOException;
import java.nio.file.Path;
import java.util.stream.Stream;

/**
 * A MySQL server, started once for all tests of a JVM. KEYWAY_TEST_MYSQLD gives its program, since
 * the mysqld on the PATH may be MariaDB's.
 */
public final class MySql {
  private static final SharedServer SERVER = new SharedServer(MySql::start, "");

  private MySql() {}

  /**
   * A new, empty database with a collation that ignores case and accents, but not trailing spaces.
   * Skips the test if MySQL is not installed, unless CI is true.
   */
  public static ScratchDatabase newDatabase() {
    return SERVER.newDatabase();
  }

  private static SharedServer.Running start() throws IOException {
    String daemon =
        Server.program(
                Stream.ofNullable(System.getenv("KEYWAY_TEST_MYSQLD")).map(Path::of),
                "KEYWAY_TEST_MYSQLD does not name MySQL's mysqld")
            .toString();

    // Another account might not reach a program in this user's home.
    String account = System.getProperty("user.name");
    Server server = new Server(account);
    String user = "--user=" + account;
    String data = "--datadir=" + server.home.resolve("data");
    String smallLog = "--innodb-redo-log-capacity=16M";
    server.call(daemon, "--no-defaults", "--initialize-insecure", user, data, smallLog);
    SharedServer.Running running =
        new SharedServer.Running(
            "jdbc:mysql://127.0.0.1:" + server.port + "/%s?user=root&sslMode=DISABLED", "");
    server.start(
        running.admin(),
        "KILL",
        daemon,
        "--no-defaults",
        user,
        data,
        smallLog,
        "--bind-address=127.0.0.1",
        "--port=" + server.port,
        "--socket=" + server.home.resolve("socket"),
        "--mysqlx=OFF",
        "--secure-file-priv=NULL",
        "--sync-binlog=0",
        "--innodb-flush-log-at-trx-commit=0");
    return running;
  }
}
