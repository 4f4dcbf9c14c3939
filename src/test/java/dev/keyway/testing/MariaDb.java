package dev.keyway.testing;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** A MariaDB server from the installed binaries, started once for all tests of a JVM. */
public final class MariaDb {
  private static final SharedServer SERVER =
      new SharedServer(MariaDb::start, "CHARACTER SET utf8mb4 COLLATE utf8mb4_general_ci");

  private MariaDb() {}

  /**
   * A new, empty database with a collation that ignores case, accents and trailing spaces. Skips
   * the test if MariaDB is not installed, unless CI is true.
   */
  public static ScratchDatabase newDatabase() {
    return SERVER.newDatabase();
  }

  private static SharedServer.Running start() throws IOException {
    Path daemon = Server.program("mariadbd", "mariadb-server", List.of(Path.of("/usr/sbin")));
    Path install = Server.program("mariadb-install-db", "mariadb-server", List.of());

    Server server = new Server("mysql");
    String data = "--datadir=" + server.home.resolve("data");
    String smallLog = "--innodb-log-file-size=16M";
    server.call(
        install.toString(),
        "--no-defaults",
        data,
        smallLog,
        "--auth-root-authentication-method=normal",
        "--skip-test-db",
        "--skip-name-resolve");
    SharedServer.Running running =
        new SharedServer.Running("jdbc:mariadb://127.0.0.1:" + server.port + "/%s?user=root", "");
    server.start(
        running.admin(),
        "KILL",
        daemon.toString(),
        "--no-defaults",
        data,
        smallLog,
        "--bind-address=127.0.0.1",
        "--port=" + server.port,
        "--socket=" + server.home.resolve("socket"),
        "--skip-name-resolve",
        "--innodb-flush-log-at-trx-commit=0");
    return running;
  }
}
