export interface BrokerMessage {
  readonly text: string;
  readonly retained: boolean;
}

export interface Broker {
  readonly connected: boolean;
  subscribe(topic: string, listener: (message: BrokerMessage) => void): Promise<void>;
}

/** The people and the broker around a run, for the bodies that need them. */
export interface Surroundings {
  /** The MQTT broker, when the run has one. */
  readonly broker: Broker | undefined;
  /** Whether anyone could answer `confirm`. */
  readonly isAttended: boolean;
  /** Resolves once a person has agreed to the motion described. A refusal stops the run. */
  confirm(request: string, signal: AbortSignal): Promise<void>;
  /** Resolves to a line that a person types, where one can. The end of the input stops the run. */
  readonly ask?: ((request: string, signal: AbortSignal) => Promise<string>) | undefined;
  /** Says something to that person. */
  tell(message: string): void;
  warnOnce(message: string): void;
  /** In a dry run: tells of something that would have been sent to the robot. */
  tellPlan(message: string): void;
}
