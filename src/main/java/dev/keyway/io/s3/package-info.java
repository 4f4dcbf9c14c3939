/**
 * Amazon S3, and the stores that speak its protocol, as a Beam file system. AWS's SDK loads on the
 * first request, and finds its settings and credentials on the machine that makes it.
 */
@API(status = API.Status.INTERNAL)
@NullMarked
package dev.keyway.io.s3;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;
