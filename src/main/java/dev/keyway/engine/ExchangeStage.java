package dev.keyway.engine;

import static java.util.Objects.requireNonNull;

import dev.keyway.data.Batch;
import dev.keyway.engine.exchange.Exchange;
import dev.keyway.engine.exchange.ExchangeMode;
import dev.keyway.engine.exchange.ExchangeSample;
import dev.keyway.engine.exchange.ExchangeSink;
import dev.keyway.engine.exchange.InlineSink;
import dev.keyway.engine.exchange.SpillFileSink;
import dev.keyway.engine.manifest.Workspace;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicLong;

/** The stage at which a flow's rows enter an exchange. */
public record ExchangeStage(Exchange exchange) implements Stage {
  @Override
  public Operator open(Context context) {
    ExchangeSink sink = sink(context);
    return new Operator() {
      @Override
      public void accept(Batch batch) throws IOException {
        sink.add(batch);
      }

      @Override
      public void finish() throws IOException {
        sink.finish(context.stepCounts().countsAndMisses());
      }

      @Override
      public void close() throws IOException {
        sink.close();
      }
    };
  }

  private ExchangeSink sink(Context context) {
    Task task = context.task();
    Job job = task.job();
    Workspace workspace = job.workspace();
    if (job.workers().exchangeMode() == ExchangeMode.SPILL_FILES) {
      return new SpillFileSink(
          exchange, requireNonNull(workspace), job.workers().leastShuffleKeys(), task::emit);
    }
    if (workspace == null || !job.references().contains(exchange.id())) {
      return new InlineSink(exchange, null, task::emit);
    }
    AtomicLong bytesLeft =
        context.shared(
            "sample " + exchange.id(),
            AtomicLong.class,
            () -> new AtomicLong(ExchangeSample.BYTES_A_WORKER));
    return new InlineSink(exchange, new ExchangeSample(workspace, bytesLeft), task::emit);
  }
}
