package dev.keyway.io.s3;

import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.NoSuchFileException;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.beam.sdk.io.fs.MatchResult;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.http.urlconnection.UrlConnectionHttpClient;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.regions.providers.AwsProfileRegionProvider;
import software.amazon.awssdk.regions.providers.AwsRegionProviderChain;
import software.amazon.awssdk.regions.providers.SystemSettingsRegionProvider;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.endpoints.S3EndpointProvider;
import software.amazon.awssdk.services.s3.model.HeadObjectResponse;
import software.amazon.awssdk.services.s3.model.ObjectIdentifier;
import software.amazon.awssdk.services.s3.model.S3Error;

/** Requests to S3, through one client a JVM, with their failures in words. */
final class S3Api {
  private static final int MOST_KEYS_A_DELETE = 1000;

  private static @Nullable S3Client client;

  private S3Api() {}

  private static synchronized S3Client client() {
    if (client == null) {
      S3EndpointProvider endpoints = S3EndpointProvider.defaultProvider();
      client =
          S3Client.builder()
              .httpClientBuilder(UrlConnectionHttpClient.builder())
              // With no region set, S3 redirects to the bucket's, which is quicker than asking EC2.
              .region(
                  new AwsRegionProviderChain(
                          new SystemSettingsRegionProvider(),
                          new AwsProfileRegionProvider(),
                          () -> Region.US_EAST_1)
                      .getRegion())
              .crossRegionAccessEnabled(true)
              // A store of one's own, such as MinIO, seldom has a host name for each bucket.
              .endpointProvider(
                  request ->
                      endpoints.resolveEndpoint(
                          request.toBuilder().forcePathStyle(request.endpoint() != null).build()))
              .build();
    }
    return client;
  }

  /** Makes a request about a path. The SDK repeats it after a passing failure. */
  static <T> T call(S3Path path, Function<S3Client, T> request) throws IOException {
    try {
      return request.apply(client());
    } catch (AwsServiceException e) {
      throw refusal(path, e);
    } catch (SdkException | UncheckedIOException e) {
      throw new IOException(
          String.valueOf(e.getMessage()).startsWith("Unable to load credentials")
              ? "there are no AWS credentials on this machine; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE"
              : "the request to S3 failed (%s); check the network, AWS_ENDPOINT_URL and the profile"
                  .formatted(ExceptionUtils.getRootCauseMessage(e)),
          e);
    }
  }

  private static IOException refusal(S3Path path, AwsServiceException e) {
    String code = Objects.toString(e.awsErrorDetails().errorCode(), "status " + e.statusCode());
    if (code.equals("NoSuchBucket")) {
      return new IOException("there is no bucket " + path.bucket(), e);
    }
    if (e.statusCode() == 416) {
      return new EOFException(path + " ends before the range that was asked for");
    }
    if (e.statusCode() == 404 && !code.equals("NoSuchUpload")) {
      return new NoSuchFileException(path.toString());
    }
    return new IOException(
        switch (e.statusCode()) {
          case 401, 403 ->
              "S3 denies access (%s); check the AWS credentials on this machine, and their rights to the bucket %s"
                  .formatted(code, path.bucket());
          case 412 -> "it was replaced while it was being read";
          default -> "S3 answers " + code + ": " + e.awsErrorDetails().errorMessage();
        },
        e);
  }

  static MatchResult.Metadata describe(S3Path path) throws IOException {
    HeadObjectResponse head =
        call(path, s3 -> s3.headObject(request -> request.bucket(path.bucket()).key(path.key())));
    return metadata(path, head.contentLength(), head.lastModified(), head.eTag());
  }

  /** The wanted objects among those whose keys begin with a path's. */
  static List<MatchResult.Metadata> list(S3Path start, boolean isDeep, Predicate<String> isWanted)
      throws IOException {
    return call(
        start,
        s3 ->
            s3
                .listObjectsV2Paginator(
                    request ->
                        request
                            .bucket(start.bucket())
                            .prefix(start.key())
                            .delimiter(isDeep ? null : "/"))
                .contents()
                .stream()
                .filter(object -> isWanted.test(object.key()))
                .map(
                    object ->
                        metadata(
                            start.withKey(object.key()),
                            object.size(),
                            object.lastModified(),
                            object.eTag()))
                .toList());
  }

  private static MatchResult.Metadata metadata(
      S3Path path, long size, Instant modified, String tag) {
    return MatchResult.Metadata.builder()
        .setResourceId(path)
        .setSizeBytes(size)
        .setLastModifiedMillis(modified.toEpochMilli())
        .setChecksum(tag)
        .setIsReadSeekEfficient(true)
        .build();
  }

  /** Copies an object of up to 5 GB within S3. */
  static void copy(S3Path source, S3Path target) throws IOException {
    call(
        source,
        s3 ->
            s3.copyObject(
                request ->
                    request
                        .sourceBucket(source.bucket())
                        .sourceKey(source.key())
                        .destinationBucket(target.bucket())
                        .destinationKey(target.key())));
  }

  static void delete(Collection<S3Path> paths) throws IOException {
    for (List<S3Path> ofBucket :
        paths.stream().collect(Collectors.groupingBy(S3Path::bucket)).values()) {
      for (int from = 0; from < ofBucket.size(); from += MOST_KEYS_A_DELETE) {
        deleteAtOnce(ofBucket.subList(from, Math.min(ofBucket.size(), from + MOST_KEYS_A_DELETE)));
      }
    }
  }

  private static void deleteAtOnce(List<S3Path> paths) throws IOException {
    S3Path first = paths.get(0);
    List<ObjectIdentifier> keys =
        paths.stream().map(path -> ObjectIdentifier.builder().key(path.key()).build()).toList();
    List<S3Error> errors =
        call(
                first,
                s3 ->
                    s3.deleteObjects(
                        request ->
                            request
                                .bucket(first.bucket())
                                .delete(objects -> objects.objects(keys).quiet(true))))
            .errors();
    if (!errors.isEmpty()) {
      throw new IOException(
          "S3 did not delete " + first.withKey(errors.get(0).key()) + ": " + errors.get(0).code());
    }
  }
}
