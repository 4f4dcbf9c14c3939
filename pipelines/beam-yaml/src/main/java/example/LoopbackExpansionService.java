package example;

import java.io.IOException;
import java.net.InetSocketAddress;
import org.apache.beam.fn.harness.ExternalWorkerService;
import org.apache.beam.runners.fnexecution.artifact.ArtifactRetrievalService;
import org.apache.beam.sdk.expansion.service.ExpansionService;
import org.apache.beam.sdk.expansion.service.ExpansionServiceOptions;
import org.apache.beam.sdk.options.PipelineOptionsFactory;
import org.apache.beam.vendor.grpc.v1p69p0.io.grpc.netty.NettyServerBuilder;

/**
 * Beam's expansion service, which also runs the transforms that it expands. Beam's own main class
 * listens on every address, where anyone could have it run code; this one keeps to loopback.
 */
public final class LoopbackExpansionService {
  private LoopbackExpansionService() {}

  /** Takes the port. */
  public static void main(String[] args) throws IOException, InterruptedException {
    int port = Integer.parseInt(args[0]);
    ExpansionServiceOptions options = PipelineOptionsFactory.as(ExpansionServiceOptions.class);
    options.setAlsoStartLoopbackWorker(true);
    NettyServerBuilder.forAddress(new InetSocketAddress("127.0.0.1", port))
        .addService(new ExpansionService(options, "127.0.0.1:" + port))
        .addService(new ArtifactRetrievalService())
        .addService(new ExternalWorkerService(options))
        .build()
        .start()
        .awaitTermination();
  }
}
