package dev.keyway.testing;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.startsWith;

import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Path;

/**
 * An H2 server on loopback, in a process of its own, since only a JVM's options can bind it there.
 */
public final class H2Server implements AutoCloseable {
  private final int port = Ports.free();
  private final Process process;

  public H2Server() throws IOException, URISyntaxException {
    process =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Dh2.bindAddress=127.0.0.1",
                "-cp",
                Path.of(
                        org.h2.Driver.class
                            .getProtectionDomain()
                            .getCodeSource()
                            .getLocation()
                            .toURI())
                    .toString(),
                "org.h2.tools.Server",
                "-tcp",
                "-tcpPort",
                Integer.toString(port),
                "-ifNotExists")
            .redirectErrorStream(true)
            .start();
    assertThat(process.inputReader().readLine(), startsWith("TCP server running"));
  }

  /** A new, empty database in its memory. */
  public ScratchDatabase newDatabase() {
    return new ScratchDatabase(
        "jdbc:h2:tcp://127.0.0.1:"
            + port
            + "/mem:"
            + ScratchDatabase.newName()
            + ";DB_CLOSE_DELAY=-1");
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
