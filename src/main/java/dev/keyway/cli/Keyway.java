package dev.keyway.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.keyway.data.KeywayException;
import dev.keyway.engine.beam.Preparation;
import dev.keyway.engine.manifest.Failure;
import dev.keyway.io.Secret;
import dev.keyway.jdbc.ConnectionPool;
import dev.keyway.report.Progress;
import dev.keyway.report.Terminal;
import dev.keyway.run.Cancellation;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The {@code keyway} command. */
@Command(
    name = "keyway",
    description = "Warehouse lookups, as Apache Beam pipelines.",
    mixinStandardHelpOptions = true,
    addMethodSubcommands = false,
    scope = ScopeType.INHERIT,
    versionProvider = Keyway.Version.class,
    exitCodeListHeading = "%nExit status:%n",
    exitCodeList = {
      "0:Done.",
      "1:Failed on its data or a database. Nothing was published; rerun it.",
      "2:The command or the pipeline is wrong. No row was written.",
      "3:Failed after publishing something, or cannot tell; see the message."
    })
public final class Keyway {
  private static final long GRACE_MILLIS = 15_000;
  private static final List<Class<?>> COMMANDS =
      List.of(
          RunCommand.class,
          CheckCommand.class,
          PreviewCommand.class,
          SchemaCommand.class,
          CompletionCommand.class,
          ImportCommand.class);

  private final Cancellation cancellation = new Cancellation();
  private boolean showsProgress;

  @Option(
      names = "--debug",
      scope = ScopeType.INHERIT,
      description = "Shows stack traces, and Beam's and Flink's logs.")
  private boolean debug;

  private final String defaultRunner;

  public Keyway() {
    this("direct");
  }

  Keyway(String defaultRunner) {
    this.defaultRunner = defaultRunner;
  }

  public static void main(String[] args) {
    String level = Arrays.asList(args).contains("--debug") ? "info" : "off";
    System.setProperty("org.slf4j.simpleLogger.defaultLogLevel", level);
    // POI logs through Log4j's API, which complains if it is not told where to.
    System.setProperty("log4j.provider", "org.apache.logging.log4j.simple.internal.SimpleProvider");
    System.setProperty("org.apache.logging.log4j.simplelog.level", level);
    if (level.equals("off")) {
      // Drivers log through java.util.logging. A configuration class that does nothing leaves it
      // without handlers, and costs nothing if it is never loaded.
      System.setProperty("java.util.logging.config.class", Object.class.getName());
    }
    if (args.length > 1 && List.of("run", "preview").contains(args[0])) {
      Preparation.start();
    }
    Keyway keyway = new Keyway();
    keyway.showsProgress = true;
    PrintWriter err = writer(System.err);
    CompletableFuture<Integer> status = new CompletableFuture<>();
    Thread onSignal = new Thread(() -> keyway.stop(status, err));
    Runtime.getRuntime().addShutdownHook(onSignal);
    int ended = keyway.execute(writer(System.out), err, args);
    // A failed run can leave a task that still waits for a database.
    ConnectionPool.abortAll();
    status.complete(ended);
    try {
      Runtime.getRuntime().removeShutdownHook(onSignal);
    } catch (IllegalStateException signalled) {
      // A signal came first, and the hook exits with this status in place of the signal's.
    }
    System.exit(ended);
  }

  static PrintWriter writer(OutputStream stream) {
    return new PrintWriter(stream, true, UTF_8);
  }

  /** Runs a command, and returns its exit status. */
  public int execute(PrintWriter out, PrintWriter err, String... args) {
    try {
      return commandLine(args)
          .setOut(out)
          .setErr(err)
          .setExpandAtFiles(false)
          .setParameterExceptionHandler(Refusals::print)
          .setExecutionExceptionHandler(
              (thrown, command, parsed) -> fail(Failure.explain(thrown), err))
          .execute(args);
    } finally {
      out.flush();
      err.flush();
    }
  }

  /** A run gets no other commands, since each takes time to read. */
  private CommandLine commandLine(String[] args) {
    // picocli's warnings quote arguments, and so passwords.
    CommandLine.tracer().setLevel(CommandLine.TraceLevel.OFF);
    CommandLine line = new CommandLine(this);
    boolean isRun = args.length > 0 && args[0].equals("run");
    (isRun ? List.<Class<?>>of(RunCommand.class) : COMMANDS).forEach(line::addSubcommand);
    return line;
  }

  /** Prints a failure, and returns its exit status. */
  int fail(KeywayException failure, PrintWriter err) {
    err.println("keyway: " + Secret.redact(failure.getMessage()));
    if (debug) {
      err.print(Failure.traceOf(failure));
    }
    return failure.kind().exitStatus();
  }

  /** A run's display, which is silent unless the command has the process to itself. */
  Progress progress(PrintWriter err) {
    Progress progress = new Progress(err);
    if (showsProgress) {
      // Logs would break into a live line.
      progress.start(() -> !debug && Terminal.isAttached());
    }
    return progress;
  }

  String defaultRunner() {
    return defaultRunner;
  }

  Cancellation cancellation() {
    return cancellation;
  }

  /**
   * On Ctrl-C or SIGTERM, lets the run clean up, and exits with a status that says what it
   * published.
   */
  private void stop(CompletableFuture<Integer> status, PrintWriter err) {
    try {
      cancellation.request();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    int stuck = -1;
    int ended = status.copy().completeOnTimeout(stuck, GRACE_MILLIS, TimeUnit.MILLISECONDS).join();
    ConnectionPool.abortAll();
    Runtime.getRuntime().halt(ended != stuck ? ended : fail(cancellation.failure(), err));
  }

  /** The version that the build wrote into the jar. */
  static final class Version implements CommandLine.IVersionProvider {
    @Override
    public String[] getVersion() {
      return new String[] {
        "keyway "
            + Objects.requireNonNullElse(
                Keyway.class.getPackage().getImplementationVersion(), "(not packaged)")
      };
    }
  }
}
