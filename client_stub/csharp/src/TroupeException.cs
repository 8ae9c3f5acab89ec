using System;

namespace Troupe;

/// <summary>A refusal, by the server or by the library. Its message is fit to show a player.</summary>
public sealed class TroupeException(string code, string message) : Exception(message)
{
    /// <summary>Such as "requirement_unmet". A newer server may send codes that are new.</summary>
    public string Code { get; } = code;

    /// <summary>Null if the object has no "error".</summary>
    internal static TroupeException? From(JsonData json) =>
        json.TextOrNull("error") is string error ? new(error, json.TextOrNull("message") ?? error) : null;
}
