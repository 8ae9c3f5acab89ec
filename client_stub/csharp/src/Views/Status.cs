using System;
using System.Collections.Generic;

namespace Troupe;

/// <summary>The connection.</summary>
public sealed class ClientStatus(JsonData json) : View(json)
{
    public ClientPhase Status { get; } =
        (ClientPhase)Array.IndexOf(["offline", "greeting", "lobby", "joining", "playing", "closed"], json.Text("status"));
    /// <summary>Why the last connection ended, or the last join failed.</summary>
    public string? Error { get; } = json.TextOrNull("error");
    public string? Message { get; } = json.TextOrNull("message");
    public long? RetryInMs { get; } = json.Find("retry_in_ms")?.AsWhole();
    /// <summary>With several servers: the HOST:PORT that is dialled in place of the client's address, or else null.</summary>
    public string? Node { get; } = json.TextOrNull("node");
    public string? Account { get; } = json.TextOrNull("account");
    /// <summary>The account's characters, once the lobby has listed them.</summary>
    public IReadOnlyList<RosterEntry>? Characters { get; } =
        json.Find("characters") != null ? json.List("characters", entry => new RosterEntry(entry)) : null;
    public string? Name { get; } = json.TextOrNull("name");
    /// <summary>Whether joining made the character.</summary>
    public bool Created { get; } = json.Flag("created");
    public ulong? Entity { get; } = json.Find("entity")?.AsEntity();
    public string? Zone { get; } = json.TextOrNull("zone");
    /// <summary>The latest that the server has confirmed.</summary>
    public long? Tick { get; } = json.Find("tick")?.AsWhole();
    public double? SpeedPercent { get; } = json.NumberOrNull("speed_percent");
    public double RttMs { get; } = json.Number("rtt_ms");
    public double JitterMs { get; } = json.Number("jitter_ms");
    /// <summary>Whether frames and inputs go by UDP just now.</summary>
    public bool Datagrams { get; } = json.Find("datagrams")?.AsFlag() ?? false;
    public Counters Counters { get; } = new(json.Need("counters"));
}

public sealed class RosterEntry(JsonData json) : View(json)
{
    public string Name { get; } = json.Text("name");
    public string Body { get; } = json.Text("body");
}

public sealed class Counters(JsonData json) : View(json)
{
    public long BytesReceived { get; } = json.Whole("bytes_received");
    public long BytesSent { get; } = json.Whole("bytes_sent");
    public long Joins { get; } = json.Whole("joins");
    /// <summary>Times that the server has disagreed with the prediction.</summary>
    public long Corrections { get; } = json.Whole("corrections");
    public long HashesChecked { get; } = json.Whole("hashes_checked");
    /// <summary>State hashes that have failed.</summary>
    public long Mismatches { get; } = json.Whole("mismatches");
    /// <summary>News that was lost to a full queue.</summary>
    public long Dropped { get; } = json.Whole("dropped");
}

/// <summary>One command, as "help" describes it.</summary>
public sealed class Usage(JsonData json) : View(json)
{
    public string Group { get; } = json.Text("group");
    public string Syntax { get; } = json.Text("syntax");
    public string Summary { get; } = json.Text("summary");
}
