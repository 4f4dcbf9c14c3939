package dev.keyway.testing;

import dev.keyway.io.Storage;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.MultipartUpload;

/**
 * A MinIO server on loopback, started once for all tests of a JVM, which then uses it for {@code
 * s3://}. KEYWAY_TEST_MINIO gives its program. Without one a test is skipped, unless CI is true.
 */
public final class Minio {
  public static final String ACCESS_KEY = "loquat-access";
  public static final String SECRET_KEY = "tamarind-secret";

  private static String endpoint;
  private static S3Client client;

  private Minio() {}

  /** A new, empty bucket, as {@code s3://name}. */
  public static String newBucket() {
    String name = "test-" + UUID.randomUUID();
    client().createBucket(request -> request.bucket(name));
    return "s3://" + name;
  }

  /** What another process needs to use this server, and to ask no other for credentials. */
  public static Map<String, String> environment() {
    client();
    return Map.of(
        "AWS_ENDPOINT_URL", endpoint,
        "AWS_ENDPOINT_URL_S3", endpoint,
        "AWS_ACCESS_KEY_ID", ACCESS_KEY,
        "AWS_SECRET_ACCESS_KEY", SECRET_KEY,
        "AWS_SESSION_TOKEN", "",
        "AWS_EC2_METADATA_DISABLED", "true");
  }

  public static void write(String url, String text) {
    try (OutputStream out = Storage.create(url)) {
      out.write(text.getBytes(StandardCharsets.UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static String read(String url) {
    try (InputStream in = Storage.open(url)) {
      return Storage.readText(in);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The keys of all a bucket's objects, in order. */
  public static List<String> keys(String bucket) {
    return client()
        .listObjectsV2Paginator(request -> request.bucket(URI.create(bucket).getHost()))
        .contents()
        .stream()
        .map(object -> object.key())
        .toList();
  }

  /** The uploads to a key that were neither completed nor aborted. */
  public static List<MultipartUpload> openUploads(String bucket, String key) {
    return client()
        .listMultipartUploads(request -> request.bucket(URI.create(bucket).getHost()).prefix(key))
        .uploads();
  }

  private static synchronized S3Client client() {
    if (client == null) {
      endpoint = start();
      Map.of(
              "aws.endpointUrlS3", endpoint,
              "aws.accessKeyId", ACCESS_KEY,
              "aws.secretAccessKey", SECRET_KEY,
              "aws.region", "us-east-1",
              "aws.disableEc2Metadata", "true")
          .forEach(System::setProperty);
      client = S3Client.builder().forcePathStyle(true).build();
    }
    return client;
  }

  private static String start() {
    Path installed = Path.of(System.getProperty("user.home"), ".cache/keyway/minio/bin/minio");
    String program =
        Server.program(
                Stream.concat(
                    Stream.ofNullable(System.getenv("KEYWAY_TEST_MINIO")).map(Path::of),
                    Stream.of(installed)),
                "KEYWAY_TEST_MINIO does not name MinIO's server")
            .toString();
    try {
      Server server = new Server(System.getProperty("user.name"));
      URI health = URI.create("http://127.0.0.1:" + server.port + "/minio/health/cluster");
      server.start(
          () -> health.toURL().openStream(),
          "KILL",
          "env",
          "MINIO_ROOT_USER=" + ACCESS_KEY,
          "MINIO_ROOT_PASSWORD=" + SECRET_KEY,
          "MINIO_UPDATE=off",
          "MINIO_BROWSER=off",
          program,
          "server",
          "--address=127.0.0.1:" + server.port,
          "--certs-dir=" + server.home.resolve("certs"),
          server.home.resolve("data").toString());
      // By name, so that the tests fail if the bucket is put into the host's name.
      return "http://localhost:" + server.port;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
