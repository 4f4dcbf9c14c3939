package dev.keyway.testing;

import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Objects;

/** A PostgreSQL server from the installed binaries, started once for all tests of a JVM. */
public final class Postgres {
  private static final SharedServer SERVER = new SharedServer(() -> start("off"), "");
  private static final SharedServer DURABLE = new SharedServer(() -> start("on"), "");

  private Postgres() {}

  /** A new, empty database. Skips the test if PostgreSQL is not installed, unless CI is true. */
  public static ScratchDatabase newDatabase() {
    return SERVER.newDatabase();
  }

  /** The same on a server that waits for its disk, as one in production does. */
  public static ScratchDatabase newDurableDatabase() {
    return DURABLE.newDatabase();
  }

  private static SharedServer.Running start(String fsync) throws IOException {
    File[] versions =
        Objects.requireNonNullElse(new File("/usr/lib/postgresql").listFiles(), new File[0]);
    Path initdb =
        Server.program(
            "initdb",
            "postgresql",
            Arrays.stream(versions)
                .sorted(Comparator.reverseOrder())
                .map(version -> version.toPath().resolve("bin"))
                .toList());

    Server server = new Server("postgres");
    server.call(
        initdb.toString(),
        "--no-sync",
        "-A",
        "trust",
        "-U",
        "postgres",
        "-E",
        "UTF8",
        "--no-locale",
        "-D",
        "data");
    SharedServer.Running running =
        new SharedServer.Running(
            "jdbc:postgresql://127.0.0.1:" + server.port + "/%s?user=postgres", "postgres");
    server.start(
        running.admin(),
        "QUIT",
        initdb.resolveSibling("postgres").toString(),
        "-D",
        "data",
        "-c",
        "fsync=" + fsync,
        "-h",
        "127.0.0.1",
        "-p",
        Integer.toString(server.port),
        "-k",
        "",
        "-N",
        "300");
    return running;
  }
}
