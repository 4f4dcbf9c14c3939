package dev.keyway.engine;

import static java.util.Objects.requireNonNull;

import dev.keyway.data.Batch;
import dev.keyway.engine.manifest.TaskResult;
import dev.keyway.io.Part;
import dev.keyway.io.PartBuffer;
import dev.keyway.io.Sink;
import dev.keyway.io.Storage;
import dev.keyway.spill.HeapBudget;
import java.io.IOException;
import java.io.OutputStream;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.flink.api.common.operators.Operator;
import org.jspecify.annotations.Nullable;

/** Stages a task's rows as one part, and passes on those that the sink did not reject. */
public record SinkStage(Sink sink) implements Stage {
  private static final long MOST_BUFFERED = 256 << 20;

  @Override
  public Operator open(Context context) {
    return new Writing(sink, context);
  }

  private static final class Writing implements Operator {
    private final Sink sink;
    private final Context context;
    private final String path;
    private @Nullable OutputStream file;
    private Sink.@Nullable Writer writer;
    private long firstOrigin;
    private long rows;

    Writing(Sink sink, Context context) {
      this.sink = sink;
      this.context = context;
      path =
          requireNonNull(context.task().job().workspace(), "a sink needs a workspace")
              .newPath("part-");
    }

    @Override
    public void accept(Batch batch) throws IOException {
      if (writer == null) {

        file =
            isBuffered()
                ? new PartBuffer(path, Math.min(MOST_BUFFERED, HeapBudget.PART_BUFFERS.bytes()))
                : Storage.create(path);
        writer = sink.open(file);
        firstOrigin = batch.origin(0);
      }
      RowErrors errors = context.errors(batch);
      writer.write(batch, errors);
      Batch staged = errors.settle(batch);
      rows += staged.size();
      context.output(Flow.MAIN).accept(staged);
    }

    /** Most runs have only one part, so the first goes to its file and takes no pool of memory. */
    private boolean isBuffered() {
      return sink.onlyMovesParts()
          && context.task().job().workers().kind() == Workers.Kind.DIRECT
          && context
              .shared(
                  "has a part " + context.step().name(), AtomicBoolean.class, AtomicBoolean::new)
              .getAndSet(true);
    }

    @Override
    public void finish() throws IOException {
      if (writer != null) {
        writer.finish();
      }
      close();
      if (rows > 0 || (writer != null && sink.stagesRejectedRows())) {
        context
            .stepCounts()
            .add(
                context.task().taskResult().split() == TaskResult.NO_SPLIT,
                firstOrigin,
                file instanceof PartBuffer buffer
                    ? buffer.toPart(rows)
                    : new Part(path, rows, Storage.size(path)));
      }
    }

    @Override
    public void close() throws IOException {
      if (file != null) {
        file.close();
      }
    }
  }
}
