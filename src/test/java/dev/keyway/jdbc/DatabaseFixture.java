package dev.keyway.jdbc;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.is;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.keyway.data.Batch;
import dev.keyway.data.BatchBuilder;
import dev.keyway.data.Field;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Rejects;
import dev.keyway.data.Schema;
import dev.keyway.data.TextFormat;
import dev.keyway.data.Type;
import dev.keyway.data.Variables;
import dev.keyway.data.convert.Conversions;
import dev.keyway.io.Part;
import dev.keyway.io.Source;
import dev.keyway.io.Split;
import dev.keyway.jdbc.member.MemberSettings;
import dev.keyway.jdbc.member.MemberTable;
import dev.keyway.jdbc.publish.Reservation;
import dev.keyway.jdbc.publish.StagedWrite;
import dev.keyway.jdbc.publish.Transaction;
import dev.keyway.jdbc.read.DatabaseSource;
import dev.keyway.jdbc.sql.ColumnCoercion;
import dev.keyway.jdbc.write.DatabaseWrite;
import dev.keyway.jdbc.write.Rejections;
import dev.keyway.jdbc.write.StagedRows;
import dev.keyway.jdbc.write.TableSettings;
import dev.keyway.jdbc.write.TableWrite;
import dev.keyway.match.Comparison;
import dev.keyway.match.Condition;
import dev.keyway.match.Ignore;
import dev.keyway.match.MatchRule;
import dev.keyway.match.Multiple;
import dev.keyway.match.Order;
import dev.keyway.match.Relation;
import dev.keyway.match.hash.KeyTable;
import dev.keyway.testing.ScratchDatabase;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.OutputStream;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TimeZone;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;

/** Drives the package as the engine does, serializing whatever would travel to a worker. */
public abstract class DatabaseFixture {
  @TempDir Path folder;
  ScratchDatabase scratch;
  Database db;
  Variables variables = Variables.NONE;
  final List<String> rejected = new ArrayList<>();
  private TimeZone zone;

  /** Some rows with their columns. */
  record Input(Schema schema, Batch batch) {}

  abstract ScratchDatabase newDatabase();

  /** In a zone where 2024-03-10 02:30 does not exist. */
  @BeforeEach
  void connect() {
    zone = TimeZone.getDefault();
    TimeZone.setDefault(TimeZone.getTimeZone("America/St_Johns"));
    scratch = newDatabase();
    db = scratch.database();
  }

  @AfterEach
  void disconnect() {
    ConnectionPool.closeAll();
    TimeZone.setDefault(zone);
  }

  /** Columns are "name" or "name type", and they and values are parted by bars. */
  static Input input(String columns, String... rows) {
    List<Field> fields = new ArrayList<>();
    for (String column : columns.split("\\|")) {
      String[] words = column.split(" ");
      fields.add(
          new Field(
              words[0],
              words.length == 1 ? Type.undeclared(TextFormat.STANDARD) : Type.parse(words[1])));
    }
    Schema schema = new Schema(fields);
    BatchBuilder batch = new BatchBuilder(schema);
    for (String row : rows) {
      String[] values = row.split("\\|", -1);
      for (int i = 0; i < values.length; i++) {
        batch
            .column(i)
            .append(values[i].equals("null") ? null : Conversions.parse(values[i], schema.type(i)));
      }
      batch.endRow(batch.size() + 1);
    }
    return new Input(schema, batch.build());
  }

  static String[] numbered(int count, IntFunction<String> row) {
    return IntStream.range(0, count).mapToObj(row).toArray(String[]::new);
  }

  static List<String> lines(Batch batch) {
    return IntStream.range(0, batch.size())
        .mapToObj(row -> String.join("|", batch.texts(row)))
        .toList();
  }

  @SuppressWarnings("unchecked")
  static <T extends Serializable> T shipped(T value) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try {
      try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
        out.writeObject(value);
      }
      return (T) new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
    } catch (IOException | ClassNotFoundException e) {
      throw new AssertionError(e);
    }
  }

  DatabaseSource table(String name) {
    return DatabaseSource.table(db, name, null, null, variables);
  }

  static List<String> read(Source source, int... columns) {
    List<String> rows = new ArrayList<>();
    for (Split split : source.splits(columns.length == 0 ? source.schema().all() : columns, 4)) {
      try {
        shipped(split).read(batch -> rows.addAll(lines(batch)));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return rows;
  }

  List<String> query(String sql) {
    return read(DatabaseSource.query(db, sql, null, variables));
  }

  /**
   * Equalities between the input's columns and the reference's of the same names; the rest is
   * taken.
   */
  static MatchRule rule(Schema input, Schema reference, boolean nullsMatch, Ignore... ignore) {
    List<Condition> conditions = new ArrayList<>();
    for (int i = 0; i < input.size(); i++) {
      int other = reference.indexOf(input.name(i));
      if (other >= 0) {
        conditions.add(
            new Condition(
                i,
                Relation.EQUAL,
                other,
                Comparison.between(input.field(i), reference.field(other), Set.of(ignore))));
      }
    }
    int[] taken =
        Arrays.stream(reference.all())
            .filter(column -> input.indexOf(reference.name(column)) < 0)
            .toArray();
    return new MatchRule(input, reference, conditions, nullsMatch, Multiple.ALL, List.of(), taken);
  }

  /** What the query strategy fetches, cut down to the rows that match, and sorted. */
  static List<String> fetch(
      DatabaseSource source, Input keys, boolean nullsMatch, Ignore... ignore) {
    MatchRule rule = rule(keys.schema(), source.schema(), nullsMatch, ignore);
    Batch fetched = shipped(source.byKeys(source.schema().all(), rule)).open().fetch(keys.batch());
    KeyTable wanted = new KeyTable(16);
    wanted.add(rule.inputKeys().encode(keys.batch(), Rejects.FAIL));
    int[] found = wanted.find(rule.referenceKeys().encode(fetched, Rejects.FAIL));
    return lines(fetched.filter(row -> found[row] != KeyTable.NONE)).stream().sorted().toList();
  }

  MemberTable.Resolved resolve(DatabaseSource source, Input keys, Ignore... ignore) {
    return resolve(source, keys, new Input(Schema.of(), keys.batch().select()), null, null, ignore);
  }

  MemberTable.Resolved resolve(
      DatabaseSource source,
      Input keys,
      Input values,
      @Nullable String generate,
      @Nullable String call,
      Ignore... ignore) {
    MatchRule rule = rule(keys.schema(), source.schema(), false, ignore);
    List<String> outputs =
        source.schema().select(rule.taken()).names().stream().map(name -> "taken_" + name).toList();
    MemberSettings settings =
        new MemberSettings(values.schema(), generate, call, outputs, variables);
    return shipped(MemberTable.plan(source, source.schema().all(), rule, settings))
        .resolve(keys.batch(), values.batch(), added -> {});
  }

  /** The settings of a write, built up. */
  static final class Write {
    final String table;
    final TableSettings.Mode mode;
    final Map<String, @Nullable String> columns = new LinkedHashMap<>();
    final Map<String, String> onInsert = new LinkedHashMap<>();
    final Map<String, String> onUpdate = new LinkedHashMap<>();
    final List<String> key;
    @Nullable String where;
    boolean create;
    boolean allowEmpty;
    List<String> insertOnly = List.of();
    List<Order> orderBy = List.of();
    @Nullable String deleteWhen;
    TableSettings.Deletes deletes = TableSettings.Deletes.KEEP;
    TableSettings.Insert insert = TableSettings.Insert.AS_GIVEN;

    Write(String table, TableSettings.Mode mode, String... key) {
      this.table = table;
      this.mode = mode;
      this.key = List.of(key);
    }

    TableSettings settings() {
      return new TableSettings(
          table,
          mode,
          create,
          columns,
          where,
          allowEmpty,
          key,
          onInsert,
          onUpdate,
          insertOnly,
          orderBy,
          deleteWhen,
          deletes,
          insert);
    }

    Write with(Consumer<Write> change) {
      change.accept(this);
      return this;
    }
  }

  static Write append(String table) {
    return new Write(table, TableSettings.Mode.APPEND);
  }

  static Write replace(String table) {
    return new Write(table, TableSettings.Mode.REPLACE);
  }

  static Write upsert(String table, String... key) {
    return new Write(table, TableSettings.Mode.UPSERT, key);
  }

  TableWrite plan(Write write, Input input) {
    return TableWrite.plan(db, write.settings(), input.schema(), variables);
  }

  StagedWrite stage(Write write, Input input) {
    return stage(write.table, plan(write, input), input);
  }

  /** Rejected rows go to {@link #rejected}. */
  StagedWrite stage(String step, DatabaseWrite write, Input input) {
    try {
      Path file = Files.createTempFile(folder, "part", "");
      BitSet bad = new BitSet();
      try (OutputStream out = Files.newOutputStream(file)) {
        shipped(write.sink())
            .open(out)
            .write(
                input.batch(),
                ColumnCoercion.noting(
                    bad,
                    (row, problem) -> rejected.add(row + ": " + problem.toLowerCase(Locale.ROOT))));
      }
      int given = input.batch().size();
      Part part = new Part(file.toString(), given - bad.cardinality(), Files.size(file));
      Rejections.ByStep own =
          new Rejections.ByStep(step, Rejections.Cause.OWN_ERRORS, bad.cardinality(), given);
      return new StagedWrite(
          step, write, new StagedRows(List.of(part), new Rejections(List.of(own)), folder), null);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  Transaction begin(StagedWrite... writes) {
    return Transaction.begin(db, List.of(writes), List.of(db), new Reservation());
  }

  /** Returns the first write's counts. */
  Map<String, Long> publish(StagedWrite... writes) {
    try (Transaction transaction = begin(writes)) {
      transaction.commit();
      return transaction.counts(writes[0].step());
    }
  }

  Map<String, Long> write(Write write, Input input) {
    return publish(stage(write, input));
  }

  /** The message of a failure, in lower case because databases fold names differently. */
  static String failure(KeywayException.Kind kind, Executable action) {
    KeywayException failure = assertThrows(KeywayException.class, action);
    assertThat(failure.getMessage(), failure.kind(), is(kind));
    return failure.getMessage().toLowerCase(Locale.ROOT);
  }

  public static String invalid(Executable action) {
    return failure(KeywayException.Kind.INVALID, action);
  }

  static String failed(Executable action) {
    return failure(KeywayException.Kind.FAILED, action);
  }

  static <T> List<T> atOnce(int threads, Callable<T> task) throws Exception {
    ExecutorService pool = Executors.newFixedThreadPool(threads);
    try {
      List<T> results = new ArrayList<>();
      for (Future<T> result : pool.invokeAll(Collections.nCopies(threads, task))) {
        results.add(result.get());
      }
      return results;
    } finally {
      pool.shutdown();
    }
  }
}
