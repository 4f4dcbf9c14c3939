package dev.keyway.engine;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.keyway.data.Batch;
import dev.keyway.engine.manifest.StepCounts;
import dev.keyway.io.Part;
import dev.keyway.io.PartBuffer;
import dev.keyway.io.Sink;
import dev.keyway.io.Storage;
import dev.keyway.spill.HeapBudget;
import java.io.IOException;
import java.io.OutputStream;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.commons.io.output.CountingOutputStream;
import org.jspecify.annotations.Nullable;

/**
 * Stages a task's rows as parts, and passes on those that the sink did not reject. A task has one
 * part, unless the launcher can take its first rows while it reads on.
 */
public record SinkStage(Sink sink) implements Stage {
  private static final long MOST_BUFFERED = 256 << 20;
  private static final long EARLY_PART_BYTES = 16 << 20;

  @Override
  public Operator open(Context context) {
    return new Writing(sink, context);
  }

  private static final class Writing implements Operator {
    private final Sink sink;
    private final Context context;
    private @Nullable OpenPart part;

    /** Of the task's first row. Its parts all have that one, and so keep their own order. */
    private @Nullable Long firstOrigin;

    Writing(Sink sink, Context context) {
      this.sink = sink;
      this.context = context;
    }

    @Override
    public void accept(Batch batch) throws IOException {
      OpenPart open = part == null ? new OpenPart() : part;
      part = open;
      firstOrigin = requireNonNullElse(firstOrigin, batch.origin(0));
      context.output(Flow.MAIN).accept(open.write(batch));
      if (open.counted.getByteCount() >= EARLY_PART_BYTES && context.task().canReportEarly()) {
        context.task().reportEarly(context.step(), end());
      }
    }

    @Override
    public void finish() throws IOException {
      context.stepCounts().add(end());
    }

    /** Ends the open part, and lists it if it matters. */
    private StepCounts end() throws IOException {
      StepCounts ended = new StepCounts();
      if (part != null) {
        Part written = part.finish();
        part = null;
        if (written.rows() > 0 || sink.stagesRejectedRows()) {
          boolean isShuffled = !context.task().taskResult().isRead();
          ended.add(isShuffled, requireNonNull(firstOrigin), written);
        }
      }
      return ended;
    }

    @Override
    public void close() throws IOException {
      if (part != null) {
        part.file.close();
      }
    }

    /** Most runs have only one part, so the first goes to its file and takes no pool of memory. */
    private boolean isBuffered() {
      return sink.onlyMovesParts()
          && context.task().canReportEarly()
          && context
              .shared(
                  "has a part " + context.step().name(), AtomicBoolean.class, AtomicBoolean::new)
              .getAndSet(true);
    }

    /** A part that is being written. */
    private final class OpenPart {
      final String path =
          requireNonNull(context.job().workspace(), "a sink needs a workspace").newPath("part-");
      final OutputStream file;
      final CountingOutputStream counted;
      final Sink.Writer writer;
      long rows;

      OpenPart() throws IOException {
        file =
            isBuffered()
                ? new PartBuffer(path, Math.min(MOST_BUFFERED, HeapBudget.PART_BUFFERS.bytes()))
                : Storage.create(path);
        counted = new CountingOutputStream(file);
        writer = sink.open(counted);
      }

      /** Returns the rows that the sink took. */
      Batch write(Batch batch) throws IOException {
        RowErrors errors = context.errors(batch);
        writer.write(batch, errors);
        Batch staged = errors.settle(batch);
        rows += staged.size();
        return staged;
      }

      Part finish() throws IOException {
        writer.finish();
        file.close();
        return file instanceof PartBuffer buffer
            ? buffer.toPart(rows)
            : new Part(path, rows, counted.getByteCount());
      }
    }
  }
}
