/** The types of a communicator's frames. */
export const frames = {
  /** Asks for the receiver's word, now and whenever it changes. Any first frame does that too. */
  hello: 0,
  /** What the sender knows of the communicator. */
  word: 1,
  /** The same, from a sender that had closed it before it was asked. */
  lastWord: 2,
  /** A message, with its bytes. */
  message: 3,
  /** A message whose bytes stay with the sender. */
  announcement: 4,
  /** Asks for those bytes. */
  request: 5,
  /** Brings them: as asked, or on credit that has come since. */
  requested: 6,
  pushed: 7,
  /** Says that they are no longer there. */
  withdrawal: 8,
  /** Says how much has been read. */
  credit: 9,
  /** A step of a collective, or one of its large values. */
  step: 10,
  /** A part of an agreement. */
  ballot: 11,
} as const;
