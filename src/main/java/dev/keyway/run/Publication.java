package dev.keyway.run;

import static java.util.Objects.requireNonNull;

import dev.keyway.data.KeywayException;
import dev.keyway.data.StepException;
import dev.keyway.data.Variables;
import dev.keyway.engine.manifest.TaskResult;
import dev.keyway.io.Draft;
import dev.keyway.io.OutputLock;
import dev.keyway.jdbc.Database;
import dev.keyway.jdbc.Script;
import dev.keyway.jdbc.publish.Reservation;
import dev.keyway.jdbc.publish.StagedWrite;
import dev.keyway.jdbc.publish.Transaction;
import dev.keyway.jdbc.write.DatabaseWrite;
import dev.keyway.jdbc.write.StagedRows;
import dev.keyway.pipeline.plan.Plan;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Makes a job's staged rows visible. Everything that can fail comes first: files are written under
 * hidden names, and each database's writes and {@code after} statements run in one open
 * transaction. Only then does {@link CommitProtocol} commit and rename.
 */
final class Publication {
  private final Plan plan;
  private final TaskResult manifest;
  private final Path spillFolder;
  private final EarlyPublisher earlyPublisher;
  private final Reservation reservation;
  private final Cancellation cancellation;

  private final Map<String, Map<String, Long>> counts = new HashMap<>();

  Publication(
      Plan plan,
      TaskResult manifest,
      Path spillFolder,
      EarlyPublisher earlyPublisher,
      Reservation reservation,
      Cancellation cancellation) {
    this.spillFolder = spillFolder;
    this.reservation = reservation;
    this.earlyPublisher = earlyPublisher;
    this.plan = plan;
    this.manifest = manifest;
    this.cancellation = cancellation;
  }

  /** Publishes, and returns the variables with those that {@code after} set. */
  Variables publish(List<Script> after, Variables variables, CommitProtocol protocol) {
    for (String step : plan.files().keySet()) {
      StepFailure.within(
          plan.step(step),
          () -> earlyPublisher.complete(step, each -> manifest.stepCounts(each).parts()));
    }
    List<OutputLock> locks = new ArrayList<>();
    try (protocol) {
      begin(after, protocol);
      Variables current = protocol.run(after, variables);
      reserveFiles(locks::add);
      plan.files()
          .forEach(
              (step, file) -> {
                Draft draft = earlyPublisher.draft(step);
                Runnable rename =
                    () -> StepFailure.within(plan.step(step), () -> file.publish(draft));
                if (plan.step(step).isReference()) {
                  // A reference's cache is no result, so a failure after it still leaves nothing
                  // published.
                  rename.run();
                } else {
                  protocol.add(
                      new CommitProtocol.ReadyFile(
                          file.path(), draft.file(), rename, () -> earlyPublisher.release(step)));
                }
              });
      protocol.commit(current);
      return current;
    } finally {
      locks.forEach(OutputLock::close);
    }
  }

  /** Files are locked last and in one order, so a run that holds one waits for no database. */
  private void reserveFiles(Consumer<OutputLock> locks) {
    plan.files().entrySet().stream()
        .sorted(Comparator.comparing(file -> file.getValue().path()))
        .forEach(
            file ->
                StepFailure.within(
                    plan.step(file.getKey()),
                    () -> file.getValue().reserve(earlyPublisher.draft(file.getKey()), locks)));
  }

  /** Takes the databases in one order, so that concurrent runs cannot wait for each other. */
  private void begin(List<Script> after, CommitProtocol protocol) {
    Map<String, Database> databases = new TreeMap<>();
    Stream.concat(
            plan.tables().values().stream().map(DatabaseWrite::database),
            after.stream().map(Script::database))
        .forEach(database -> databases.putIfAbsent(database.id(), database));
    for (Database database : databases.values()) {
      List<StagedWrite> writes = new ArrayList<>();
      plan.tables()
          .forEach(
              (step, write) -> {
                if (write.database().id().equals(database.id())) {
                  StagedRows rows =
                      new StagedRows(
                          manifest.stepCounts(step).parts(),
                          plan.rejections(step, manifest),
                          spillFolder);
                  writes.add(earlyPublisher.staged(step, write, rows));
                }
              });
      cancellation.check();
      Transaction transaction = begin(database, writes, databases.values());
      List<String> tables =
          writes.stream().map(write -> plan.step(write.step()).detail()).distinct().toList();
      protocol.add(
          new CommitProtocol.OpenTransaction(
              database, transaction, tables, failure -> blame(writes, failure)));
      writes.forEach(write -> counts.put(write.step(), transaction.counts(write.step())));
    }
  }

  private Transaction begin(Database database, List<StagedWrite> writes, Collection<Database> all) {
    try {
      return Transaction.begin(database, writes, all, reservation);
    } catch (StepException e) {
      throw StepFailure.of(plan.step(e.step()), (KeywayException) requireNonNull(e.getCause()));
    } catch (KeywayException e) {
      throw blame(writes, e);
    }
  }

  /** A whole transaction's failure belongs to a step only if that is its one write. */
  private KeywayException blame(List<StagedWrite> writes, KeywayException failure) {
    return writes.size() == 1 ? StepFailure.of(plan.step(writes.get(0).step()), failure) : failure;
  }

  /** What a database did with a step's rows. */
  Map<String, Long> counts(String step) {
    return counts.getOrDefault(step, Map.of());
  }
}
