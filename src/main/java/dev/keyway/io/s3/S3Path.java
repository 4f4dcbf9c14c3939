package dev.keyway.io.s3;

import dev.keyway.io.Upload;
import org.apache.beam.sdk.io.fs.ResolveOptions;
import org.apache.beam.sdk.io.fs.ResourceId;

/** An object, or a folder: a key that is empty or ends in a slash. */
record S3Path(String bucket, String key) implements ResourceId, Upload.Target {
  static final String SCHEME = "s3";

  static S3Path parse(String url) {
    String[] parts = url.substring(url.indexOf("://") + 3).split("/", 2);
    if (!parts[0].matches("[-\\w.]+")) {
      throw new IllegalArgumentException("write it as s3://BUCKET/KEY");
    }
    return new S3Path(parts[0], parts.length == 2 ? parts[1] : "");
  }

  S3Path withKey(String other) {
    return new S3Path(bucket, other);
  }

  S3Path asFolder() {
    return isDirectory() ? this : withKey(key + "/");
  }

  @Override
  public ResourceId resolve(String name, ResolveOptions options) {
    if (!isDirectory()) {
      throw new IllegalStateException(this + " is not a folder");
    }
    S3Path child = withKey(key + name);
    return options == ResolveOptions.StandardResolveOptions.RESOLVE_DIRECTORY
        ? child.asFolder()
        : child;
  }

  @Override
  public ResourceId getCurrentDirectory() {
    return withKey(key.substring(0, key.lastIndexOf('/') + 1));
  }

  @Override
  public String getScheme() {
    return SCHEME;
  }

  @Override
  public String getFilename() {
    String name = key.endsWith("/") ? key.substring(0, key.length() - 1) : key;
    return name.substring(name.lastIndexOf('/') + 1);
  }

  @Override
  public boolean isDirectory() {
    return key.isEmpty() || key.endsWith("/");
  }

  @Override
  public Upload startUpload() {
    return new S3Writer(this);
  }

  @Override
  public String toString() {
    return SCHEME + "://" + bucket + "/" + key;
  }
}
