export function hasCode(error: unknown, ...codes: string[]): boolean {
  return codes.includes((error as NodeJS.ErrnoException | undefined)?.code ?? '');
}

/** Nothing is at the path, or a file or a link stands where a directory was expected. */
export function isAbsent(error: unknown): boolean {
  return hasCode(error, 'ENOENT', 'ENOTDIR', 'ELOOP');
}

export function isDenied(error: unknown): boolean {
  return hasCode(error, 'EACCES', 'EPERM', 'EROFS');
}

export async function unlessAbsent<Result>(reading: Promise<Result>): Promise<Result | undefined> {
  try {
    return await reading;
  } catch (error) {
    if (isAbsent(error)) return undefined;
    throw error;
  }
}

/** Like `Promise.all`, but a failure waits for the rest, so that nothing is still writing when the caller cleans up. */
export async function allFinished<Jobs extends readonly unknown[] | []>(
  jobs: Jobs,
): Promise<{ -readonly [Key in keyof Jobs]: Awaited<Jobs[Key]> }> {
  await Promise.allSettled(jobs);
  return Promise.all(jobs);
}
