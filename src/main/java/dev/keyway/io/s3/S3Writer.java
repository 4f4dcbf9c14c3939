package dev.keyway.io.s3;

import dev.keyway.data.ByteBuilder;
import dev.keyway.io.Upload;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.WritableByteChannel;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.model.CompletedPart;

/**
 * Writes an object by one upload: a single request if it is small and simply closed, and otherwise
 * a multipart upload. After a failed request, closing it publishes nothing.
 */
final class S3Writer implements WritableByteChannel, Upload {
  /** S3 takes 10,000 parts, so they grow by this much after each thousand, to 430 GB in all. */
  private static final int PART_BYTES = 8 << 20;

  private final S3Path path;
  private final ByteBuilder pending = new ByteBuilder(0);
  private final List<CompletedPart> parts = new ArrayList<>();
  private @Nullable String uploadId;
  private boolean isOpen = true;

  S3Writer(S3Path path) {
    this.path = path;
  }

  @Override
  public WritableByteChannel channel() {
    return this;
  }

  @Override
  public int write(ByteBuffer source) throws IOException {
    if (!isOpen) {
      throw new ClosedChannelException();
    }
    int written = source.remaining();
    while (source.hasRemaining()) {
      int room = PART_BYTES * (1 + parts.size() / 1000) - pending.size();
      int length = Math.min(room, source.remaining());
      source.get(pending.reserve(length), pending.size(), length);
      pending.resize(pending.size() + length);
      if (length == room) {
        sendPart();
      }
    }
    return written;
  }

  /** The pending bytes without a copy, in a form that the SDK can send again. */
  private RequestBody body() {
    return RequestBody.fromContentProvider(
        () -> new ByteArrayInputStream(pending.array(), 0, pending.size()),
        pending.size(),
        "application/octet-stream");
  }

  private void sendPart() throws IOException {
    try {
      if (uploadId == null) {
        uploadId =
            S3Api.call(
                    path,
                    s3 ->
                        s3.createMultipartUpload(
                            request -> request.bucket(path.bucket()).key(path.key())))
                .uploadId();
      }
      int number = parts.size() + 1;
      String tag =
          S3Api.call(
                  path,
                  s3 ->
                      s3.uploadPart(
                          request ->
                              request
                                  .bucket(path.bucket())
                                  .key(path.key())
                                  .uploadId(uploadId)
                                  .partNumber(number),
                          body()))
              .eTag();
      parts.add(CompletedPart.builder().partNumber(number).eTag(tag).build());
      pending.resize(0);
    } catch (IOException failure) {
      try {
        abort();
      } catch (IOException second) {
        failure.addSuppressed(second);
      }
      throw failure;
    }
  }

  @Override
  public void finish() throws IOException {
    isOpen = false;
    if (pending.size() > 0 || parts.isEmpty()) {
      sendPart();
    }
  }

  @Override
  public void publish() throws IOException {
    S3Api.call(
        path,
        s3 ->
            s3.completeMultipartUpload(
                request ->
                    request
                        .bucket(path.bucket())
                        .key(path.key())
                        .uploadId(uploadId)
                        .multipartUpload(upload -> upload.parts(parts))));
  }

  @Override
  public void abort() throws IOException {
    isOpen = false;
    String started = uploadId;
    uploadId = null;
    if (started != null) {
      S3Api.call(
          path,
          s3 ->
              s3.abortMultipartUpload(
                  request -> request.bucket(path.bucket()).key(path.key()).uploadId(started)));
    }
  }

  @Override
  public boolean isOpen() {
    return isOpen;
  }

  @Override
  public void close() throws IOException {
    if (isOpen && uploadId == null) {
      isOpen = false;
      S3Api.call(
          path,
          s3 -> s3.putObject(request -> request.bucket(path.bucket()).key(path.key()), body()));
    } else if (isOpen) {
      finish();
      publish();
    }
  }
}
